//! A child process that ends with its owner.

use std::ops::{Deref, DerefMut};

use tokio::process::Child;
use tokio::runtime::Handle;

/// Dropping it kills the process and waits for it. Tokio's `kill_on_drop` alone leaves a zombie for as long as the
/// runtime stays idle.
pub struct OwnedChild(Option<Child>);

impl From<Child> for OwnedChild {
    fn from(child: Child) -> Self {
        Self(Some(child))
    }
}

impl Deref for OwnedChild {
    type Target = Child;

    fn deref(&self) -> &Child {
        self.0.as_ref().expect("only a drop takes it")
    }
}

impl DerefMut for OwnedChild {
    fn deref_mut(&mut self) -> &mut Child {
        self.0.as_mut().expect("only a drop takes it")
    }
}

impl Drop for OwnedChild {
    fn drop(&mut self) {
        let Some(mut child) = self.0.take() else {
            return;
        };
        let _ = child.start_kill();
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn(async move { child.wait().await });
        }
    }
}
