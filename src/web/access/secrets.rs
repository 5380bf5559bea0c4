//! Compares a secret with what a client sent.

use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// It compares digests in constant time, so the time taken reveals neither the secret's content nor its length.
pub fn matches(secret: &SecretString, given: &str) -> bool {
    let expected = Sha256::digest(secret.expose_secret());
    let actual = Sha256::digest(given);
    expected.as_slice().ct_eq(actual.as_slice()).into()
}
