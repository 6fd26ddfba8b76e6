//! Classification alone: nothing here opens a connection.

use std::net::Ipv4Addr;

use jig_tools::web::is_public;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn each_reserved_range_ends_where_it_should() {
    let reserved = "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 \
        127.0.0.1 127.255.255.255 169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.1 \
        192.0.2.1 192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255 198.51.100.1 203.0.113.1 \
        224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 fe80::1 fec0::1 fc00::1 fdff::1 \
        ff02::1 100::1 64:ff9b:1::1 2001::1 2001:1ff::1 2001:db8::1 3fff::1";
    let public = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 \
        128.0.0.0 169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 \
        192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255 2001:200::1 2606:4700::1 2a00::1";
    for (addresses, expected) in [(reserved, false), (public, true)] {
        for address in addresses.split_whitespace() {
            assert_eq!(is_public(address.parse().unwrap()), expected, "{address}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn wrapping_an_address_in_ipv6_changes_nothing(bits: u32) {
        let (address, high, low) = (Ipv4Addr::from_bits(bits), bits >> 16, bits & 0xffff);
        let public = is_public(address.into());
        let special = address.is_private() || address.is_loopback() || address.is_multicast();
        prop_assert!(!(public && special));
        for wrapped in [
            format!("::ffff:{address}"),
            format!("64:ff9b::{address}"),
            format!("2002:{high:x}:{low:x}::1"),
        ] {
            prop_assert_eq!(is_public(wrapped.parse().unwrap()), public, "{}", wrapped);
        }
    }
}
