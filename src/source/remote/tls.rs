//! `sslmode`, `sslrootcert`, `sslcert` and `sslkey`, with the meanings that libpq gives them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore, SignatureScheme,
};

use super::ConnectError;
use super::address::Address;

pub const ADVICE: &str = "Check sslmode, that sslrootcert is the authority that signed the server's certificate, and \
    that the certificate names this host.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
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
        let mode = address
            .parameter("sslmode")
            .map(str::parse)
            .transpose()
            .map_err(|_| {
                ConnectError(
                    "sslmode must be disable, allow, prefer, require, verify-ca or verify-full."
                        .into(),
                )
            })?;
        match (address.parameter("sslrootcert"), mode) {
            (Some("system"), None | Some(Self::VerifyFull)) => Ok(Some(Self::VerifyFull)),
            (Some("system"), _) => Err(ConnectError(
                "sslrootcert=system needs sslmode=verify-full.".into(),
            )),
            _ => Ok(mode),
        }
    }
}

/// `usual_roots` is the file that is trusted, if it exists, when the address names none.
pub fn config(
    address: &Address,
    mode: Mode,
    usual_roots: Option<PathBuf>,
) -> Result<ClientConfig, ConnectError> {
    let unusable = |error: Error| {
        ConnectError(format!(
            "TLS cannot be set up: {error}. Check the certificate files."
        ))
    };
    let provider = Arc::new(crypto::aws_lc_rs::default_provider());
    let roots = match address.parameter("sslrootcert") {
        _ if mode == Mode::Disable => None,
        Some("system") => None,
        Some(file) => Some(PathBuf::from(file)),
        None => usual_roots.filter(|file| file.exists()),
    };
    let verifier: Arc<dyn ServerCertVerifier> = match (roots, mode) {
        (None, Mode::VerifyFull) => {
            Arc::new(rustls_platform_verifier::Verifier::new(provider.clone()).map_err(unusable)?)
        }
        // Anyone can get a certificate from a public authority, so those prove nothing without the name.
        (None, Mode::VerifyCa) => {
            return Err(ConnectError(
                "sslmode=verify-ca needs sslrootcert, the file of the authority.".into(),
            ));
        }
        (roots, _) => Arc::new(Verifier {
            trusted: roots
                .map(|file| certificates("sslrootcert", &file))
                .transpose()?,
            checks_name: mode == Mode::VerifyFull,
            algorithms: provider.signature_verification_algorithms,
        }),
    };
    let builder =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder
        .map_err(unusable)?
        .dangerous()
        .with_custom_certificate_verifier(verifier);
    match (address.parameter("sslcert"), address.parameter("sslkey")) {
        (None, None) => Ok(builder.with_no_client_auth()),
        (Some(chain), Some(key)) => {
            let key = PrivateKeyDer::from_pem_file(key).map_err(|_| {
                ConnectError(format!(
                    "sslkey: {key} cannot be read. Give an unencrypted PEM key."
                ))
            })?;
            builder
                .with_client_auth_cert(certificates("sslcert", Path::new(chain))?, key)
                .map_err(unusable)
        }
        _ => Err(ConnectError(
            "sslcert and sslkey go together. Give both.".into(),
        )),
    }
}

fn certificates(
    parameter: &str,
    file: &Path,
) -> Result<Vec<CertificateDer<'static>>, ConnectError> {
    let reason = match CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect::<Result<Vec<_>, _>>)
    {
        Ok(found) if !found.is_empty() => return Ok(found),
        Ok(_) => "it holds no certificate".into(),
        Err(error) => error.to_string(),
    };
    Err(ConnectError(format!(
        "{parameter}: {} cannot be used: {reason}. Give a PEM file.",
        file.display()
    )))
}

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
        match verify_server_cert_signed_by_trust_anchor(
            &parsed,
            &roots,
            intermediates,
            now,
            self.algorithms.all,
        ) {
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
