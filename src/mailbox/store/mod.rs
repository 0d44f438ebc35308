//! The database and the files beside it: opening, migrations, locks, the bell and upkeep.

pub mod backup;
pub mod bell;
pub mod clock;
pub mod folder;
pub mod import;
pub mod lock;
pub mod log;
pub mod open;
pub mod prune;
pub mod settings;
pub mod sql;
pub mod stamp;
