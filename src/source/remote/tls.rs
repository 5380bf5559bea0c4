//! Sets up TLS from `sslmode`, `sslrootcert`, `sslcert` and `sslkey`, with the meanings that libpq gives them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use super::address::Address;
use super::errors::ConnectError;

const ADVICE: &str = "Check sslmode, that sslrootcert is the authority that signed the server's certificate, and \
    that the certificate names this host.";

/// The value of `sslrootcert` that stands for the system's own authorities, and not for a file.
pub const SYSTEM_ROOTS: &str = "system";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Mode {
    /// The mode that the address asks for, if any.
    pub fn of(address: &Address) -> Result<Option<Self>, ConnectError> {
        let mode = address.parameter("sslmode").map(Self::named).transpose()?;
        if address.parameter("sslrootcert") != Some(SYSTEM_ROOTS) {
            return Ok(mode);
        }
        match mode {
            None | Some(Self::VerifyFull) => Ok(Some(Self::VerifyFull)),
            Some(_) => Err(ConnectError::new(
                "sslrootcert=system needs sslmode=verify-full.",
            )),
        }
    }

    fn named(name: &str) -> Result<Self, ConnectError> {
        name.parse().map_err(|_| {
            ConnectError::new(
                "sslmode must be disable, allow, prefer, require, verify-ca or verify-full.",
            )
        })
    }
}

/// Whether the cause of a failed connection shows that TLS is to blame.
pub fn is_failure(cause: &str) -> bool {
    let words = ["certificate", "corrupt message", "handshake", "alert"];
    words.iter().any(|word| cause.contains(word))
}

/// What to tell the user when the handshake fails.
pub fn advice(cause: &str) -> &'static str {
    if cause.contains("UnsupportedCertVersion") {
        return "The server's certificate is of X.509 version 1, which cannot be used. Issue it again with a \
                subjectAltName, which makes it version 3.";
    }
    ADVICE
}

/// `default_roots` is the file of authorities that is trusted, if it exists, when the address names none.
pub fn config(
    address: &Address,
    mode: Mode,
    default_roots: Option<PathBuf>,
) -> Result<ClientConfig, ConnectError> {
    let provider = Arc::new(crypto::aws_lc_rs::default_provider());
    let roots_file = roots_file(address, mode, default_roots);
    let verifier = server_verifier(mode, roots_file.as_deref(), &provider)?;
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .map_err(setup_error)?
        .dangerous()
        .with_custom_certificate_verifier(verifier);

    match (address.parameter("sslcert"), address.parameter("sslkey")) {
        (None, None) => Ok(builder.with_no_client_auth()),
        (Some(chain_file), Some(key_file)) => {
            let key = read_key(key_file)?;
            let chain = read_certificates("sslcert", Path::new(chain_file))?;
            builder
                .with_client_auth_cert(chain, key)
                .map_err(setup_error)
        }
        _ => Err(ConnectError::new(
            "sslcert and sslkey go together. Give both.",
        )),
    }
}

fn roots_file(address: &Address, mode: Mode, default_roots: Option<PathBuf>) -> Option<PathBuf> {
    if mode == Mode::Disable {
        return None;
    }
    match address.parameter("sslrootcert") {
        Some(SYSTEM_ROOTS) => None,
        Some(file) => Some(file.into()),
        None => default_roots.filter(|file| file.exists()),
    }
}

fn server_verifier(
    mode: Mode,
    roots_file: Option<&Path>,
    provider: &Arc<CryptoProvider>,
) -> Result<Arc<dyn ServerCertVerifier>, ConnectError> {
    let trusted = match (roots_file, mode) {
        (Some(file), _) => Some(read_certificates("sslrootcert", file)?),
        (None, Mode::VerifyFull) => {
            let system = rustls_platform_verifier::Verifier::new(provider.clone());
            return Ok(Arc::new(system.map_err(setup_error)?));
        }
        // Anyone can get a certificate from a public authority, so those prove nothing without the name.
        (None, Mode::VerifyCa) => {
            return Err(ConnectError::new(
                "sslmode=verify-ca needs sslrootcert, the file of the authority.",
            ));
        }
        (None, _) => None,
    };
    Ok(Arc::new(Verifier {
        trusted,
        checks_name: mode == Mode::VerifyFull,
        algorithms: provider.signature_verification_algorithms,
    }))
}

fn setup_error(error: Error) -> ConnectError {
    ConnectError::new(format!(
        "TLS cannot be set up: {error}. Check the certificate files."
    ))
}

fn read_key(file: &str) -> Result<PrivateKeyDer<'static>, ConnectError> {
    PrivateKeyDer::from_pem_file(file).map_err(|_| {
        ConnectError::new(format!(
            "sslkey: {file} cannot be read. Give an unencrypted PEM key."
        ))
    })
}

/// `parameter` is the one that named the file.
fn read_certificates(
    parameter: &str,
    file: &Path,
) -> Result<Vec<CertificateDer<'static>>, ConnectError> {
    let certificates: Result<Vec<_>, _> =
        CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
    let reason = match certificates {
        Ok(certificates) if !certificates.is_empty() => return Ok(certificates),
        Ok(_) => "it holds no certificate".into(),
        Err(error) => error.to_string(),
    };
    Err(ConnectError::new(format!(
        "{parameter}: {} cannot be used: {reason}. Give a PEM file.",
        file.display()
    )))
}

/// Checks as much of the server's certificate as the mode asks for.
#[derive(Debug)]
struct Verifier {
    /// With none, the connection is encrypted but the server is not identified.
    trusted: Option<Vec<CertificateDer<'static>>>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(trusted) = &self.trusted else {
            return Ok(ServerCertVerified::assertion());
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().cloned());
        let parsed = ParsedCertificate::try_from(certificate)?;
        let chain_check = verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &roots,
            intermediates,
            now,
            self.algorithms.all,
        );
        match chain_check {
            // A self-signed certificate is usually marked as an authority, which rustls does not expect of a server.
            Err(Error::InvalidCertificate(CertificateError::Other(_)))
                if trusted.contains(certificate) => {}
            outcome => outcome?,
        }
        if self.checks_name {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
