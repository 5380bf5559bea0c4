//! A PostgreSQL that one test may restart, with TLS. The user `ana` has a password, and `carte` a certificate.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

use super::{certificates, free_port, variable};

pub const PASSWORD: &str = "p@ss/wörd";
const NOBODY: u32 = 65534;

pub struct OwnPostgres {
    folder: TempDir,
    pub port: u16,
}

impl OwnPostgres {
    pub fn create() -> Self {
        let server = Self {
            folder: TempDir::new().unwrap(),
            port: free_port(),
        };
        let folder = server.folder.path();
        certificates::write(folder);
        std::fs::write(folder.join("password"), PASSWORD).unwrap();
        let rules = "local all all trust\nhostssl all carte all cert\nhostssl all ana all scram-sha-256\nhost all libre all trust\n";
        std::fs::write(folder.join("hba"), rules).unwrap();
        if folder.metadata().unwrap().uid() == 0 {
            let files = folder.read_dir().unwrap().map(|file| file.unwrap().path());
            files
                .chain([folder.into()])
                .for_each(|file| chown(file, Some(NOBODY), None).unwrap());
        }
        server.expect(
            "initdb",
            &[
                "-Ddata",
                "-Uana",
                "--pwfile=password",
                "-EUTF8",
                "--no-locale",
                "--no-sync",
            ],
        );
        server.start("server");
        let fixture =
            "CREATE TABLE t AS SELECT 1 AS a; CREATE USER carte; GRANT SELECT ON t TO carte";
        server.execute(fixture);
        server
    }

    pub fn execute(&self, sql: &str) {
        let port = self.port.to_string();
        self.expect(
            "psql",
            &[
                "-X",
                "-h",
                &self.folder(),
                "-p",
                &port,
                "-c",
                sql,
                "postgres",
                "ana",
            ],
        );
    }

    /// Starts a PgBouncer in transaction mode, with `settings` besides. Returns it with its address.
    pub fn behind_pooler(&self, settings: &str) -> (tokio::process::Child, String) {
        let (folder, port) = (self.folder(), free_port());
        let config = format!(
            "[databases]\npostgres = host={folder} port={} user=ana\n[pgbouncer]\nlisten_addr = 127.0.0.1\n\
             listen_port = {port}\nunix_socket_dir =\nauth_type = any\npool_mode = transaction\n{settings}",
            self.port
        );
        let file = self.folder.path().join(format!("pooler-{port}.ini"));
        std::fs::write(&file, config).unwrap();
        let mut command = tokio::process::Command::new(variable("CAUSETTE_TEST_PGBOUNCER"));
        command.uid(self.folder.path().metadata().unwrap().uid());
        let pooler = command
            .arg("-q")
            .arg(file)
            .kill_on_drop(true)
            .spawn()
            .unwrap();
        (pooler, format!("postgres://ana@127.0.0.1:{port}/postgres"))
    }

    pub fn folder(&self) -> String {
        self.folder.path().display().to_string()
    }

    pub fn start(&self, certificate: &str) {
        let (folder, port) = (self.folder(), self.port);
        let options = format!(
            "-h 127.0.0.1 -p {port} -k {folder} -F --hba_file={folder}/hba --ssl=on --ssl_ca_file=../authority.crt \
             --ssl_cert_file=../{certificate}.crt --ssl_key_file=../{certificate}.key"
        );
        self.expect(
            "pg_ctl",
            &["start", "-Ddata", "--wait", "--log=log", "-o", &options],
        );
    }

    pub fn stop(&self) {
        self.expect("pg_ctl", &["stop", "-Ddata", "--wait", "--mode=fast"]);
    }

    fn expect(&self, program: &str, arguments: &[&str]) {
        let output = self.run(program, arguments).unwrap();
        assert!(
            output.status.success(),
            "{program}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }

    /// As the folder's owner, since PostgreSQL refuses to run as root.
    fn run(&self, program: &str, arguments: &[&str]) -> std::io::Result<Output> {
        let mut command =
            Command::new(Path::new(&variable("CAUSETTE_TEST_POSTGRES_PROGRAMS")).join(program));
        command
            .uid(self.folder.path().metadata()?.uid())
            .args(arguments)
            .current_dir(&self.folder)
            .output()
    }
}

impl Drop for OwnPostgres {
    fn drop(&mut self) {
        if self.folder.path().join("data/postmaster.pid").exists() {
            let _ = self.run("pg_ctl", &["stop", "-Ddata", "--mode=immediate"]);
        }
    }
}
