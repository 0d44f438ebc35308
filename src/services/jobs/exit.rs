//! Keeps the process from ending in the middle of a short step that would leave something half done.

use std::sync::{PoisonError, RwLock, RwLockReadGuard};

static STEPS: RwLock<()> = RwLock::new(());

/// The process does not end by its own choice until this is dropped. A thread may have only one.
pub fn delay_exit() -> RwLockReadGuard<'static, ()> {
    STEPS.read().unwrap_or_else(PoisonError::into_inner)
}

/// Waits for the steps that are under way. No other begins afterwards, so the process has to end.
pub fn prepare_exit() {
    static PREPARED: std::sync::Once = std::sync::Once::new();
    PREPARED.call_once(|| std::mem::forget(STEPS.write()));
}
