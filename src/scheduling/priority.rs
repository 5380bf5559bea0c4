//! Makes long work give way to short work. Only Linux gives each thread a priority of its own: elsewhere, this does
//! nothing.

use std::time::Duration;

const SYSTEM_SLICE: Duration = Duration::ZERO;
const LONGER_SLICE: Duration = Duration::from_millis(10);

/// As a niceness. Against one ordinary thread, these get a quarter, a tenth and a thirtieth of a core, so they still end.
#[derive(Clone, Copy)]
pub enum Priority {
    SlowQuery = 5,
    Background = 10,
    /// A slow query of someone who already has one running.
    FurtherSlowQuery = 15,
}

#[derive(Clone, Copy)]
pub struct ThreadId(#[cfg(target_os = "linux")] rustix::process::Pid);

#[cfg(target_os = "linux")]
impl ThreadId {
    pub fn current() -> Self {
        Self(rustix::thread::gettid())
    }

    /// This cannot be undone. The threads that it starts from then on have the low priority too.
    pub fn lower_priority(self, priority: Priority) {
        const LONGEST_SLICE: Duration = Duration::from_millis(100);
        let _ = rustix::process::setpriority_process(Some(self.0), priority as i32);
        self.set_time_slice(LONGEST_SLICE);
    }

    /// A thread that wakes up waits for the next tick of the clock, whatever the niceness of the one that runs,
    /// unless that one has a longer slice. Kernels before 6.12 ignore this.
    fn set_time_slice(self, slice: Duration) {
        let Ok(niceness) = rustix::process::getpriority_process(Some(self.0)) else {
            return;
        };
        let attributes = libc::sched_attr {
            size: size_of::<libc::sched_attr>() as u32,
            sched_policy: libc::SCHED_OTHER as u32,
            sched_flags: 0,
            sched_nice: niceness,
            sched_priority: 0,
            sched_runtime: slice.as_nanos() as u64,
            sched_deadline: 0,
            sched_period: 0,
        };
        let thread = self.0.as_raw_nonzero().get();
        // SAFETY: the kernel only reads the structure, which gives its own size and outlives the call.
        unsafe {
            libc::syscall(libc::SYS_sched_setattr, thread, &raw const attributes, 0);
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl ThreadId {
    pub fn current() -> Self {
        Self()
    }

    pub fn lower_priority(self, _: Priority) {}

    fn set_time_slice(self, _: Duration) {}
}

impl ThreadId {
    /// Like [`without_urgency`], for the rest of the thread's life.
    pub fn give_up_urgency(self) {
        self.set_time_slice(LONGER_SLICE);
    }
}

/// The work keeps its share of the processor, but a thread that wakes up goes first.
pub fn without_urgency<T>(work: impl FnOnce() -> T) -> T {
    let thread = ThreadId::current();
    thread.give_up_urgency();
    let value = work();
    thread.set_time_slice(SYSTEM_SLICE);
    value
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    fn niceness() -> i32 {
        rustix::process::getpriority_process(Some(ThreadId::current().0)).unwrap()
    }

    #[test]
    fn a_low_priority_stays_with_its_thread_and_survives_a_change_of_slice() {
        let before = niceness();
        let lowered = std::thread::spawn(|| {
            ThreadId::current().lower_priority(Priority::FurtherSlowQuery);
            [without_urgency(niceness), niceness()]
        });
        assert!(lowered.join().unwrap().iter().all(|&value| value >= 15));
        assert_eq!(niceness(), before);
    }
}
