//! The one state that a member is shown in. Each front end has its own words for it.

use super::member::{Member, WaitReason, Who};
use super::presence::PresenceState;
use super::restriction::Restriction;
use crate::team::time::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MemberState<'m> {
    Stopped(&'m Restriction),
    /// The person has stopped it, and its command still runs.
    Stopping,
    Starting,
    Offline,
    /// With the kind of error, if its host named one.
    Failed(Option<&'m str>),
    Interrupted,
    AwaitingAnswer(&'m Who),
    Prompting,
    Done,
    Blocked,
    AwaitingTask,
    /// Silent since this time.
    NoSign(Time),
    Idle,
    WaitingForMail,
    Working,
    /// It has run a command lately, and nothing shows that it has work.
    Online,
}

impl Member {
    /// The first arm that fits wins. Being done or having to wait explains a silence, so those come before it.
    pub fn state(&self) -> MemberState<'_> {
        let Self { presence, status, .. } = self;
        // Only hooks know whether it is in a turn.
        let is_in_a_turn = presence.state == PresenceState::Working && presence.host.is_some();
        let has_work = status.current.is_some() || status.assignment.is_some() || self.worked.is_some();
        match (presence.state, &self.wait_reason) {
            _ if presence.runs_command && self.is_suspended() => MemberState::Stopping,
            // A suspension waits for the person to lift it, whereas a shutdown is over once the member has gone.
            _ if let Some(suspension) = self.restrictions.suspension() => MemberState::Stopped(suspension),
            (PresenceState::Starting, _) => MemberState::Starting,
            (PresenceState::Offline, _) => MemberState::Offline,
            _ if let Some(restriction) = self.restrictions.strongest() => MemberState::Stopped(restriction),
            (PresenceState::Failed, _) => MemberState::Failed(presence.failure.as_deref()),
            _ if presence.interrupted => MemberState::Interrupted,
            (_, Some(WaitReason::Answer(from))) => MemberState::AwaitingAnswer(from),
            (PresenceState::Prompting, _) => MemberState::Prompting,
            _ if status.done => MemberState::Done,
            _ if is_in_a_turn => MemberState::Working,
            (_, Some(WaitReason::Blocker)) => MemberState::Blocked,
            (_, Some(WaitReason::EarlierTask)) => MemberState::AwaitingTask,
            (PresenceState::NoSign | PresenceState::Away, None) => MemberState::NoSign(presence.last_seen),
            (PresenceState::Idle, None) => MemberState::Idle,
            (PresenceState::Waiting, None) => MemberState::WaitingForMail,
            (PresenceState::Working, None) if has_work => MemberState::Working,
            (PresenceState::Working, None) => MemberState::Online,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::team::id::MemberId;
    use crate::team::members::presence::{Presence, PresenceSignals};
    use crate::team::members::restriction::RestrictionKind;
    use crate::team::members::session::HostName;

    #[derive(Debug)]
    enum Fact<'a> {
        Under(&'a Restriction),
        Waits(WaitReason),
        Hooks,
        Assigned,
        Finished,
        Escaped,
    }

    fn member(state: PresenceState, facts: &[Fact<'_>]) -> Member {
        let mut member = Member {
            id: MemberId(7),
            name: "mika".to_owned(),
            role: "member".to_owned(),
            presence: Presence { state, ..Presence::judge(&PresenceSignals::default(), None, Time(0)) },
            usage: None,
            wait_reason: None,
            unread: 0,
            status: Default::default(),
            preferred_skills: Vec::new(),
            profile: Default::default(),
            checkout: Default::default(),
            worked: None,
            restrictions: Default::default(),
            pane: None,
            left: false,
            joined_at: Time(0),
        };
        for fact in facts {
            match fact {
                Fact::Under(restriction) => member.restrictions.0.push((*restriction).clone()),
                Fact::Waits(reason) => member.wait_reason = Some(reason.clone()),
                Fact::Hooks => member.presence.host = Some(HostName::Claude),
                Fact::Assigned => member.status.assignment = Some("Rotate keys".to_owned()),
                Fact::Finished => member.status.done = true,
                Fact::Escaped => member.presence.interrupted = true,
            }
        }
        member
    }

    #[test]
    fn a_member_has_one_state() {
        use Fact::*;
        use MemberState::*;
        use PresenceState as P;

        let restriction = |kind| Restriction { kind, since: Time(0), reason: None };
        let suspended = restriction(RestrictionKind::Suspended);
        let shut_down = restriction(RestrictionKind::ShutDown);
        let person = Who { id: MemberId::PERSON, name: "user".to_owned() };
        let asked = || Waits(WaitReason::Answer(person.clone()));
        let blocker = || Waits(WaitReason::Blocker);

        let cases = [
            (P::Working, vec![], Online),
            (P::Working, vec![Assigned], Working),
            (P::Working, vec![Hooks], Working),
            (P::Waiting, vec![Assigned], WaitingForMail),
            (P::Idle, vec![Hooks], Idle),
            (P::Away, vec![], NoSign(Time(0))),
            (P::NoSign, vec![Hooks], NoSign(Time(0))),
            (P::NoSign, vec![Finished], Done),
            (P::Idle, vec![Finished, blocker()], Done),
            (P::Offline, vec![Finished, asked()], Offline),
            (P::Away, vec![blocker()], Blocked),
            (P::Working, vec![blocker()], Blocked),
            (P::Working, vec![Hooks, blocker()], Working),
            (P::Idle, vec![Waits(WaitReason::EarlierTask)], AwaitingTask),
            (P::Prompting, vec![Finished, blocker()], Prompting),
            (P::Prompting, vec![asked()], AwaitingAnswer(&person)),
            (P::Away, vec![Finished, asked()], AwaitingAnswer(&person)),
            (P::Idle, vec![Escaped, asked()], Interrupted),
            (P::Failed, vec![Finished, asked()], Failed(None)),
            (P::Failed, vec![Under(&shut_down)], Stopped(&shut_down)),
            (P::Offline, vec![Under(&shut_down)], Offline),
            (P::Starting, vec![Under(&shut_down)], Starting),
            (P::Offline, vec![Under(&shut_down), Under(&suspended)], Stopped(&suspended)),
        ];
        for (presence, facts, expected) in cases {
            assert_eq!(member(presence, &facts).state(), expected, "{presence} with {facts:?}");
        }
    }
}
