//! Reads what a trusted proxy says about a request: the user's name and the client's address.

use std::net::IpAddr;

use axum::http::HeaderMap;

use crate::config::Access;

const MAX_NAME_BYTES: usize = 320;
/// The low bits of an IPv6 address, which one subscriber can set at will.
const IPV6_HOST_BITS: u32 = 64;

/// The name in `--user-header`, if the peer is trusted to give one.
pub fn named_user(access: &Access, peer: IpAddr, headers: &HeaderMap) -> Option<String> {
    let header_name = access.settings.user_header.as_ref()?;
    if !access.may_name_users(peer) {
        return None;
    }
    let mut values = headers.get_all(header_name).iter();
    let value = values.next()?;
    // If the header comes twice, one of the two is the client's own.
    if values.next().is_some() {
        return None;
    }
    let name = str::from_utf8(value.as_bytes()).ok()?.trim();
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        return None;
    }
    Some(name.to_owned())
}

/// The address that attempts at a secret are counted against. For IPv6, it is the subscriber's whole network.
pub fn client_address(access: &Access, peer: IpAddr, headers: &HeaderMap) -> String {
    match nearest_untrusted_hop(access, peer, headers).to_canonical() {
        IpAddr::V4(address) => address.to_string(),
        IpAddr::V6(address) => format!("{:x}", address.to_bits() >> IPV6_HOST_BITS),
    }
}

/// Walks back from the peer through `X-Forwarded-For`, to the first address that is not one of our proxies.
fn nearest_untrusted_hop(access: &Access, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
    if !access.is_stated_proxy(peer) {
        return peer;
    }
    let hops = headers
        .get_all("x-forwarded-for")
        .iter()
        .flat_map(|value| value.to_str().unwrap_or_default().split(','));
    for hop in hops.rev() {
        let Ok(address) = hop.trim().parse() else {
            break;
        };
        if !access.is_stated_proxy(address) {
            return address;
        }
    }
    peer
}
