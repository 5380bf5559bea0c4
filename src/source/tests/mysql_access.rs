//! TLS, a server's own settings and a restart, on a MariaDB of the test's own.

use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::json;

use super::{
    PATIENCE, certificates, connect_error, error, eventually, free_port, only, open, rows,
    unguarded,
};

const ACCOUNTS: &str = "CREATE DATABASE IF NOT EXISTS d;
    CREATE TABLE IF NOT EXISTS d.t AS SELECT 1 AS n;
    CREATE USER IF NOT EXISTS ana@'%', carte@'%';
    GRANT SELECT ON d.* TO ana@'%';
    GRANT SELECT ON d.* TO carte@'%' REQUIRE X509;
";

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn program(name: &str, folder: &Path) -> Command {
    let mut command = Command::new(name);
    command
        .arg("--no-defaults")
        .arg(format!("--datadir={}", folder.join("data").display()));
    if rustix::process::geteuid().is_root() {
        command.arg("--user=root");
    }
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Its mode would change where strings end.
async fn start(folder: &Path, port: u16, has_tls: bool) -> Server {
    let file = |option: &str, name: &str| format!("--{option}={}", folder.join(name).display());
    let mut command = program("mariadbd", folder);
    command
        .args([
            "--bind-address=127.0.0.1",
            &format!("--port={port}"),
            "--sql-mode=NO_BACKSLASH_ESCAPES,ANSI_QUOTES",
        ])
        .args([file("socket", "socket"), file("init-file", "accounts.sql")]);
    if has_tls {
        command.args([
            file("ssl-ca", "authority.crt"),
            file("ssl-cert", "server.crt"),
            file("ssl-key", "server.key"),
        ]);
    }
    let server = Server(command.spawn().unwrap());
    let engine = unguarded(&format!("mysql://ana@127.0.0.1:{port}/d"));
    eventually("MariaDB starts", async || {
        engine.fetch("SELECT 1", PATIENCE).await.is_ok()
    })
    .await;
    server
}

async fn is_encrypted(address: &str) -> bool {
    let status = unguarded(address)
        .fetch("SHOW STATUS LIKE 'Ssl_cipher'", PATIENCE)
        .await;
    status
        .unwrap_or_else(|error| panic!("{address}: {error}"))
        .rows[0][1]
        != ""
}

#[tokio::test]
#[ignore = "needs MariaDB: run through scripts/with-databases"]
async fn tls_is_as_asked_and_a_restart_is_survived() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = temporary.path();
    certificates::write(folder);
    std::fs::write(folder.join("accounts.sql"), ACCOUNTS).unwrap();
    assert!(
        program("mariadb-install-db", folder)
            .arg("--skip-test-db")
            .status()
            .unwrap()
            .success()
    );
    let port = free_port();
    let address = |account: &str, parameters: &str| {
        format!(
            "mysql://{account}:{port}/d?{}",
            parameters.replace('~', &folder.display().to_string())
        )
    };

    let server = start(folder, port, false).await;
    assert!(!is_encrypted(&address("ana@localhost", "socket=~/socket")).await);
    assert!(
        connect_error(&address("ana@127.0.0.1", "sslmode=require"), only(&[]))
            .await
            .contains("sslmode")
    );
    let source = open(&address("ana@127.0.0.1", ""), &[]).await;
    assert_eq!(
        rows(&*source, r"SELECT 'a\\', 'b' FROM t").await,
        json!([[r"a\", "b"]])
    );

    drop(server);
    assert_eq!(
        error(&*source, "SELECT n FROM t").await.class(),
        "Connection Error"
    );
    let _server = start(folder, port, true).await;
    assert_eq!(rows(&*source, "SELECT n FROM t").await, json!([[1]]));

    let trusting = "sslmode=verify-full&sslrootcert=~/authority.crt";
    assert!(!is_encrypted(&address("ana@127.0.0.1", "sslmode=disable")).await);
    for (account, parameters) in [
        ("ana@127.0.0.1", ""),
        ("ana@127.0.0.1", "sslmode=require"),
        ("ana@localhost", trusting),
        (
            "carte@localhost",
            &format!("{trusting}&sslcert=~/client.crt&sslkey=~/client.key"),
        ),
    ] {
        assert!(is_encrypted(&address(account, parameters)).await);
    }
    for (account, parameters) in [
        ("ana@127.0.0.1", trusting),
        ("ana@localhost", "sslmode=verify-full"),
        (
            "ana@localhost",
            "sslmode=require&sslrootcert=~/stranger.crt",
        ),
        ("carte@localhost", trusting),
    ] {
        let error = connect_error(&address(account, parameters), only(&[])).await;
        assert!(error.contains("sslmode"), "{error}");
    }
}
