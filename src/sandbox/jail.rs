//! What the jail holds, as a bubblewrap command.

use std::collections::BTreeSet;
use std::io::{self, Seek, Write};
use std::os::fd::{OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use command_fds::{CommandFdExt, FdMapping};
use tokio::process::Command;

use super::environment::Environment;
use super::{Limits, SandboxError, libraries, syscalls};

/// runner.py knows this number too.
const REPLY_DESCRIPTOR: RawFd = 3;

const SCRIPTS: [(&str, &str); 3] = [
    ("/causette/runner.py", include_str!("python/runner.py")),
    (
        "/causette/query_frame.py",
        include_str!("python/query_frame.py"),
    ),
    (
        "/causette/result_table.py",
        include_str!("python/result_table.py"),
    ),
];

#[derive(Debug)]
pub struct Jail {
    bubblewrap: PathBuf,
    pub environment: Environment,
    libraries: BTreeSet<PathBuf>,
    syscall_filter: Vec<u8>,
}

impl Jail {
    pub async fn prepare(cache: &Path) -> Result<Self, SandboxError> {
        let syscall_filter = syscalls::filter()?;
        let bubblewrap = find_bubblewrap().ok_or(SandboxError::NoBubblewrap)?;
        let environment = Environment::find(cache).await?;
        let libraries = libraries::needed_by(&environment).await?;
        Ok(Self {
            bubblewrap,
            environment,
            libraries,
            syscall_filter,
        })
    }

    /// The runner answers on `reply`, and bubblewrap names the jail's first process on `info`.
    pub fn command(&self, limits: Limits, reply: OwnedFd, info: OwnedFd) -> io::Result<Command> {
        let mut descriptors = vec![FdMapping {
            parent_fd: reply,
            child_fd: REPLY_DESCRIPTOR,
        }];
        let mut last = REPLY_DESCRIPTOR;
        let mut pass = |parent_fd| {
            last += 1;
            descriptors.push(FdMapping {
                parent_fd,
                child_fd: last,
            });
            last.to_string()
        };
        let mut command = Command::new(&self.bubblewrap);
        // No --new-session: the jail has no terminal to reach, and stays in one process group that can be killed.
        command.env_clear().args([
            "--unshare-all",
            "--unshare-user",
            "--die-with-parent",
            "--cap-drop",
            "ALL",
        ]);
        command.args(["--uid", "65534", "--gid", "65534", "--hostname", "sandbox"]);
        command.args([
            "--info-fd",
            &pass(info),
            "--seccomp",
            &pass(unnamed_file(&self.syscall_filter)?),
        ]);
        // First, so that it does not hide an interpreter that lives under /tmp.
        command.args([
            "--size",
            &limits.temp_bytes.to_string(),
            "--tmpfs",
            "/tmp",
            "--chdir",
            "/tmp",
        ]);
        self.mount_python(&mut command);
        for (path, script) in SCRIPTS {
            command.args(["--file", &pass(unnamed_file(script.as_bytes())?), path]);
        }
        command.args(["--dev-bind", "/dev/null", "/dev/null", "--remount-ro", "/"]);
        command.args([
            "--setenv",
            "PYTHONPATH",
            "/packages",
            "--setenv",
            "OPENBLAS_NUM_THREADS",
            "1",
        ]);
        command.arg(&self.environment.interpreter).args([
            "-S",
            "-B",
            "-u",
            "-X",
            "utf8",
            SCRIPTS[0].0,
        ]);
        command.fd_mappings(descriptors).map_err(io::Error::other)?;
        Ok(command)
    }

    fn mount_python(&self, command: &mut Command) {
        let Environment {
            interpreter,
            standard_library,
            packages,
            ..
        } = &self.environment;
        for path in self
            .libraries
            .iter()
            .chain(standard_library)
            .chain([interpreter])
        {
            command.arg("--ro-bind").args([path, path]);
        }
        // What the user installed for themselves is none of the code's business.
        for own in standard_library
            .iter()
            .map(|folder| folder.join("site-packages"))
            .filter(|own| own.is_dir())
        {
            command
                .arg("--tmpfs")
                .arg(&own)
                .arg("--remount-ro")
                .arg(&own);
        }
        command.arg("--ro-bind").arg(packages).arg("/packages");
        command.args(["--ro-bind-try", "/etc/ld.so.cache", "/etc/ld.so.cache"]);
        // There is no /proc, but the loader reads this link to find the libraries of a relocatable Python.
        command
            .arg("--symlink")
            .arg(interpreter)
            .arg("/proc/self/exe");
    }
}

fn find_bubblewrap() -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    std::env::split_paths(&folders)
        .map(|folder| folder.join("bwrap"))
        .find(|path| path.is_absolute() && path.is_file())
}

fn unnamed_file(content: &[u8]) -> io::Result<OwnedFd> {
    let mut file = tempfile::tempfile()?;
    file.write_all(content)?;
    file.rewind()?;
    Ok(file.into())
}
