//! Why the sandbox cannot be installed or started.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("The Python sandbox needs Linux on x86-64 or ARM64. Start without --python.")]
    UnsupportedSystem,
    #[error(
        "The Python sandbox needs bubblewrap, and bwrap is not on PATH. Install the bubblewrap package."
    )]
    NoBubblewrap,
    #[error("This bubblewrap is too old ({0}). Install version 0.7 or later.")]
    OldBubblewrap(String),
    #[error(
        "bubblewrap cannot create its namespaces ({0}). Allow unprivileged user namespaces: see the sysctl \
         user.max_user_namespaces or the container's seccomp profile, and on Ubuntu 24.04, the sysctl \
         kernel.apparmor_restrict_unprivileged_userns (docs/python.md has the fix)."
    )]
    NoNamespaces(String),
    #[error(
        "AppArmor keeps bubblewrap from creating its namespaces ({0}), as it does by default on Ubuntu 24.04 \
         (kernel.apparmor_restrict_unprivileged_userns). Allow them to bubblewrap alone:\n  \
         echo 'abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) {{ userns, }}' | \
         sudo tee /etc/apparmor.d/bwrap\n  \
         sudo apparmor_parser -r /etc/apparmor.d/bwrap\n\
         Or allow them to every program: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0"
    )]
    AppArmor(String),
    #[error(
        "The Python environment in {0} is missing or out of date. Run `causette python-setup`."
    )]
    NoEnvironment(PathBuf),
    #[error(
        "{0} Put Python 3.11 to 3.14 first on PATH as python3, then run `causette python-setup`."
    )]
    UnsuitablePython(String),
    #[error(
        "python3 could not create an environment ({0}). On Debian or Ubuntu, install the python3-venv package."
    )]
    NoVenv(String),
    #[error(
        "pip could not install the libraries. Check its messages above, then run `causette python-setup` again."
    )]
    Download,
    #[error(
        "The libraries that Python needs could not be listed ({0}). The sandbox needs glibc and its ldd."
    )]
    NoLibraryList(String),
    #[error(
        "Python does not work in the sandbox: {reason}\nRemove {folder}, then run `causette python-setup`."
    )]
    Broken { reason: String, folder: PathBuf },
    #[error(
        "The Python sandbox is not safe on this machine: code could {0}. Start without --python."
    )]
    Breached(String),
    #[error("Cannot use {path}: {cause}. Check its permissions and the free space.")]
    File { path: PathBuf, cause: io::Error },
}

impl SandboxError {
    /// For `map_err`: names the file that an error is about.
    pub(super) fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File {
            path: path.into(),
            cause,
        }
    }
}
