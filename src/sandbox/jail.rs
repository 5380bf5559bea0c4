//! Builds the bubblewrap command that defines the jail: what it is cut off from, and which files it sees.

use std::collections::BTreeSet;
use std::env;
use std::io::{self, Seek, Write};
use std::os::fd::{OwnedFd, RawFd};
use std::path::{Path, PathBuf};

use command_fds::{CommandFdExt, FdMapping};
use tokio::process::Command;

use super::environment::Environment;
use super::{Limits, SandboxError, libraries, syscalls};

/// The descriptor that the runner replies on. `runner.py` has the same constant.
const REPLY_DESCRIPTOR: RawFd = 3;
/// The user and group that the code runs as.
const NOBODY: &str = "65534";
/// Where the installed packages are, inside the jail.
const PACKAGES_PATH: &str = "/packages";
const LOADER_CACHE: &str = "/etc/ld.so.cache";

struct Script {
    /// Inside the jail.
    path: &'static str,
    source: &'static str,
}

const RUNNER_PATH: &str = "/causette/runner.py";
const SCRIPTS: &[Script] = &[
    Script {
        path: RUNNER_PATH,
        source: include_str!("python/runner.py"),
    },
    Script {
        path: "/causette/query_frame.py",
        source: include_str!("python/query_frame.py"),
    },
    Script {
        path: "/causette/result_frame.py",
        source: include_str!("python/result_frame.py"),
    },
    Script {
        path: "/causette/result_cells.py",
        source: include_str!("python/result_cells.py"),
    },
    Script {
        path: "/causette/result_table.py",
        source: include_str!("python/result_table.py"),
    },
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

    /// The runner answers on `reply`, and bubblewrap gives the id of the jail's first process on `info`.
    pub fn command(&self, limits: Limits, reply: OwnedFd, info: OwnedFd) -> io::Result<Command> {
        let mut command = Command::new(&self.bubblewrap);
        let mut descriptors = Descriptors::new(reply);

        isolate(&mut command);
        command.arg("--info-fd").arg(descriptors.pass(info));
        let filter = unnamed_file(&self.syscall_filter)?;
        command.arg("--seccomp").arg(descriptors.pass(filter));

        // Mounts apply in order. /tmp comes first, so that it does not hide an interpreter that lives under /tmp.
        command.arg("--size").arg(limits.temp_bytes.to_string());
        command.args(["--tmpfs", "/tmp"]);
        command.args(["--chdir", "/tmp"]);
        self.mount_python(&mut command);
        for script in SCRIPTS {
            let source = unnamed_file(script.source.as_bytes())?;
            command.args(["--file", &descriptors.pass(source), script.path]);
        }
        command.args(["--dev-bind", "/dev/null", "/dev/null"]);
        command.args(["--remount-ro", "/"]);

        self.start_runner(&mut command);
        command
            .fd_mappings(descriptors.mappings)
            .map_err(io::Error::other)?;
        Ok(command)
    }

    fn mount_python(&self, command: &mut Command) {
        let python = &self.environment;
        for path in self.libraries.iter().chain(&python.standard_library) {
            mount_read_only(command, path, path);
        }
        mount_read_only(command, &python.interpreter, &python.interpreter);
        // An empty folder hides the packages that the user has installed in the host's Python.
        for folder in &python.standard_library {
            let host_packages = folder.join("site-packages");
            if host_packages.is_dir() {
                command.arg("--tmpfs").arg(&host_packages);
                command.arg("--remount-ro").arg(&host_packages);
            }
        }
        mount_read_only(command, &python.packages, Path::new(PACKAGES_PATH));
        command.args(["--ro-bind-try", LOADER_CACHE, LOADER_CACHE]);
        // There is no /proc, but the loader reads this link to find the libraries of a relocatable Python.
        command.arg("--symlink").arg(&python.interpreter);
        command.arg("/proc/self/exe");
    }

    fn start_runner(&self, command: &mut Command) {
        command.args(["--setenv", "PYTHONPATH", PACKAGES_PATH]);
        // Threads cannot be created in the jail.
        command.args(["--setenv", "OPENBLAS_NUM_THREADS", "1"]);
        command.arg(&self.environment.interpreter);
        // In order: no `site` module, no bytecode files, unbuffered output, and UTF-8 whatever the locale.
        command.args(["-S", "-B", "-u", "-X", "utf8"]);
        command.arg(RUNNER_PATH);
    }
}

/// `--new-session` is left out on purpose. The jail has no terminal to reach, and must stay in one process group so
/// that it can be killed.
fn isolate(command: &mut Command) {
    command.env_clear();
    // --unshare-all only tries to create a user namespace. --unshare-user requires it.
    command.args(["--unshare-all", "--unshare-user"]);
    command.arg("--die-with-parent");
    command.args(["--cap-drop", "ALL"]);
    command.args(["--uid", NOBODY, "--gid", NOBODY]);
    command.args(["--hostname", "sandbox"]);
}

fn mount_read_only(command: &mut Command, on_host: &Path, in_jail: &Path) {
    command.arg("--ro-bind").arg(on_host).arg(in_jail);
}

/// The open files that bubblewrap inherits. They are numbered upwards from the reply's.
struct Descriptors {
    mappings: Vec<FdMapping>,
    next_number: RawFd,
}

impl Descriptors {
    fn new(reply: OwnedFd) -> Self {
        let mut descriptors = Self {
            mappings: Vec::new(),
            next_number: REPLY_DESCRIPTOR,
        };
        descriptors.pass(reply);
        descriptors
    }

    /// Returns the number that bubblewrap will know the file by.
    fn pass(&mut self, file: OwnedFd) -> String {
        let number = self.next_number;
        self.next_number += 1;
        self.mappings.push(FdMapping {
            parent_fd: file,
            child_fd: number,
        });
        number.to_string()
    }
}

/// Skips relative entries of PATH, so that a `bwrap` in the current folder is never run.
fn find_bubblewrap() -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders)
        .map(|folder| folder.join("bwrap"))
        .find(|path| path.is_absolute() && path.is_file())
}

fn unnamed_file(content: &[u8]) -> io::Result<OwnedFd> {
    let mut file = tempfile::tempfile()?;
    file.write_all(content)?;
    file.rewind()?;
    Ok(file.into())
}
