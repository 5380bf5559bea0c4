//! Parsers for the values of settings. Each error tells the user what to give instead.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::ops::RangeInclusive;
use std::time::Duration;

use bytesize::ByteSize;
use clap::builder::RangedU64ValueParser;
use ipnet::IpNet;
use url::Url;

pub const SECONDS_IN_A_DAY: u64 = 86_400;
const ALLOWED_SECONDS: RangeInclusive<f64> = 0.001..=SECONDS_IN_A_DAY as f64;
const ALLOWED_TEMPERATURES: RangeInclusive<f64> = 0.0..=2.0;
/// A smaller size is most likely a number whose unit was forgotten.
const MIN_SIZE_BYTES: u64 = 1_000_000;

pub fn count(min: u64, max: u64) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(min..=max)
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse() {
        Ok(seconds) if ALLOWED_SECONDS.contains(&seconds) => Ok(Duration::from_secs_f64(seconds)),
        _ => Err("give a number of seconds, above 0 and at most 86400"),
    }
}

pub fn temperature(text: &str) -> Result<f64, &'static str> {
    match text.parse() {
        Ok(temperature) if ALLOWED_TEMPERATURES.contains(&temperature) => Ok(temperature),
        _ => Err("give a number from 0 to 2"),
    }
}

/// Returns a number of bytes.
pub fn size(text: &str) -> Result<u64, &'static str> {
    match text.parse::<ByteSize>() {
        Ok(size) if size.as_u64() >= MIN_SIZE_BYTES => Ok(size.as_u64()),
        _ => Err("give a size with its unit, such as 500MB or 4GB"),
    }
}

/// Prefers IPv4 when a host name has addresses of both kinds.
pub fn socket_address(text: &str) -> Result<SocketAddr, &'static str> {
    const REMEDY: &str = "give a host and a port, such as 127.0.0.1:3000";
    let addresses: Vec<SocketAddr> = text.to_socket_addrs().map_err(|_| REMEDY)?.collect();
    let ipv4 = addresses.iter().find(|address| address.is_ipv4());
    ipv4.or(addresses.first()).copied().ok_or(REMEDY)
}

pub fn web_address(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text.trim()) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        _ => Err("give an address that starts with http:// or https://"),
    }
}

/// Accepts a network, or a single address.
pub fn network(text: &str) -> Result<IpNet, &'static str> {
    let text = text.trim();
    if let Ok(address) = text.parse::<IpAddr>() {
        return Ok(IpNet::from(address));
    }
    text.parse()
        .map_err(|_| "give an address or a network, such as 10.0.0.0/8")
}
