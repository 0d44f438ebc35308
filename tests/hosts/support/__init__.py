"""What scenarios are written with: a scratch repository, a scripted model, the hosts and their terminals."""
