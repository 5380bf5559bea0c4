//! Looks at a running jail from outside, through /proc, for what cannot be checked or limited inside it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::statvfs;
use tokio::time::sleep;

use super::Fault;

/// The namespaces that the jail must not share with Causette.
const PRIVATE_NAMESPACES: &[&str] = &["ns/net", "ns/pid", "ns/mnt", "ns/ipc", "ns/user"];
const MAX_TEMP_FILES: u64 = 1000;
const FILE_COUNT_INTERVAL: Duration = Duration::from_millis(50);

pub struct JailView {
    /// The folder of the jail's first process in /proc.
    proc_folder: PathBuf,
}

impl JailView {
    /// Fails unless the process has namespaces of its own, and its temporary files can be counted.
    pub fn checked(pid: u32) -> Result<Self, Fault> {
        let view = Self {
            proc_folder: PathBuf::from(format!("/proc/{pid}")),
        };
        let unavailable = |cause| Fault::unavailable(format!("/proc/{pid}: {cause}"));
        view.check_namespaces().map_err(unavailable)?;
        view.count_temp_files().map_err(unavailable)?;
        Ok(view)
    }

    /// Empty files take kernel memory without counting towards the folder's size, and bubblewrap cannot limit their
    /// number.
    pub async fn until_too_many_files(&self) {
        loop {
            if let Ok(files) = self.count_temp_files()
                && files > MAX_TEMP_FILES
            {
                return;
            }
            sleep(FILE_COUNT_INTERVAL).await;
        }
    }

    /// The probe cannot test the network from inside, since it may not open a socket. A new network namespace has
    /// only a loopback interface, so it is enough to know that the jail has one of its own.
    fn check_namespaces(&self) -> io::Result<()> {
        for namespace in PRIVATE_NAMESPACES {
            let jails = self.proc_folder.join(namespace).read_link()?;
            let ours = Path::new("/proc/self").join(namespace).read_link()?;
            if jails == ours {
                return Err(io::Error::other(format!(
                    "the jail shares the host's {namespace}"
                )));
            }
        }
        Ok(())
    }

    fn count_temp_files(&self) -> io::Result<u64> {
        let file_system = statvfs(self.proc_folder.join("root/tmp"))?;
        Ok(file_system.f_files.saturating_sub(file_system.f_ffree))
    }
}
