//! Reads what a trusted proxy says about a request: the user's name and groups, and the client's address.

use std::net::IpAddr;

use axum::http::{HeaderMap, HeaderName};

use crate::config::Access;
use crate::domain::MAX_NAME_BYTES;

/// The low bits of an IPv6 address, which one subscriber can set at will.
const IPV6_HOST_BITS: u32 = 64;

/// The name in `--user-header` and the groups in `--groups-header`, if the peer is trusted to give them.
pub fn named_user(
    access: &Access,
    peer: IpAddr,
    headers: &HeaderMap,
) -> Option<(String, Vec<String>)> {
    if !access.may_name_users(peer) {
        return None;
    }
    let name = only_value(headers, &access.settings.user_header)?;
    if name.is_empty() || name.len() > MAX_NAME_BYTES {
        return None;
    }
    let groups = only_value(headers, &access.settings.groups_header).unwrap_or_default();
    Some((
        name.to_owned(),
        groups.split(',').map(String::from).collect(),
    ))
}

fn only_value<'a>(headers: &'a HeaderMap, name: &Option<HeaderName>) -> Option<&'a str> {
    let mut values = headers.get_all(name.as_ref()?).iter();
    let value = values.next()?;
    // If the header comes twice, one of the two is the client's own.
    if values.next().is_some() {
        return None;
    }
    Some(str::from_utf8(value.as_bytes()).ok()?.trim())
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
