//! Certificates for one test, made by `openssl`.

use std::path::Path;
use std::process::Command;

/// Writes `NAME.crt` and `NAME.key` for: `authority`; `server` (localhost) and `client` (the user `carte`), which it
/// signs; and `stranger`, a self-signed one for localhost. `old` is of version 1, as OpenSSL before 3.2 makes them by default.
pub fn write(folder: &Path) {
    let signed = "-CA authority.crt -CAkey authority.key -addext basicConstraints=CA:FALSE";
    let local = "-addext subjectAltName=DNS:localhost";
    for (name, subject, more) in [
        ("authority", "authority", String::new()),
        ("server", "localhost", format!("{signed} {local}")),
        ("client", "carte", signed.into()),
        ("stranger", "localhost", local.into()),
    ] {
        let arguments = format!(
            "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 \
             -keyout {name}.key -out {name}.crt -subj /CN={subject} {more}"
        );
        openssl(folder, &arguments);
    }
    let key =
        "-nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout old.key -subj /CN=localhost";
    openssl(folder, &format!("req -new {key} -out old.csr"));
    openssl(
        folder,
        "x509 -req -in old.csr -signkey old.key -days 2 -out old.crt",
    );
}

fn openssl(folder: &Path, arguments: &str) {
    let output = Command::new("openssl")
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
