//! Finds the port on which a command's own processes listen.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fmt::Display;
use std::fs;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use bstr::ByteSlice;
use regex::Regex;
use rustix::process::Pid;

use crate::error::{IoContext, Result};
use crate::paths::read_text;
use crate::process::ProcessFamily;

/// In a command, it stands for a port that is free.
const PLACEHOLDER: &str = "{port}";
const USUAL_PORTS: [u16; 4] = [8000, 5000, 8080, 3000];
/// A server may open a port for metrics or a debugger before its own.
const TIME_TO_SETTLE: Duration = Duration::from_millis(300);
const TIME_FOR_A_NAMED_PORT: Duration = Duration::from_secs(5);
const TIME_BETWEEN_LISTINGS: Duration = Duration::from_millis(200);

/// Chooses among the ports that a command opens.
pub(super) struct PortFinder {
    /// What its placeholder became. No other port will do.
    given: Option<u16>,
    /// Those that the command names.
    named: Vec<u16>,
    /// Then those that are likely anyway.
    likely: Vec<u16>,
    open: BTreeMap<u16, SocketAddr>,
    last_change: Instant,
    members: Vec<Pid>,
    last_listing: Instant,
    next_look: Instant,
}

impl PortFinder {
    /// Fills the placeholder in `words`. `recorded_host` is where the requests once went.
    pub fn new(words: &mut [OsString], recorded_host: &str) -> Result<Self> {
        static PORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)(?:port[ =]|-p |runserver |[\w\] ]:)(\d{2,5})(?:\s|$)")
                .expect("it is valid")
        });
        let mut given = None;
        if words.iter().any(|word| word.as_bytes().contains_str(PLACEHOLDER)) {
            let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|own| own.local_addr());
            let port = given.insert(free.during("find a free port")?.port()).to_string();
            let filled = |word: &OsString| word.as_bytes().replace(PLACEHOLDER, &port);
            words.iter_mut().for_each(|word| *word = OsString::from_vec(filled(word)));
        }
        let ports_in = |text: &str| {
            Vec::from_iter(PORT.captures_iter(text).filter_map(|port| port[1].parse::<u16>().ok()))
        };
        let command = Vec::from_iter(words.iter().map(|word| word.to_string_lossy())).join(" ");
        let variable = std::env::var("PORT").ok().and_then(|port| port.parse().ok());
        let likely =
            variable.into_iter().chain(ports_in(recorded_host)).chain(USUAL_PORTS).collect();
        let mut named = ports_in(&command);
        named.retain(|&port| port != 0);
        let (open, members, now) = (BTreeMap::new(), Vec::new(), Instant::now());
        Ok(Self {
            given,
            named,
            likely,
            open,
            last_change: now,
            members,
            last_listing: now,
            next_look: now,
        })
    }

    /// None while it may yet open another. The error has the ports of which any could be meant.
    pub fn look(&mut self, family: &ProcessFamily) -> Option<Result<SocketAddr, Vec<u16>>> {
        let began = Instant::now();
        if began < self.next_look {
            return None;
        }
        if self.members.is_empty() || began >= self.last_listing + TIME_BETWEEN_LISTINGS {
            (self.members, self.last_listing) = (family.members(&[]), began);
        }
        let open = listening_addresses(&self.members);
        // Looking must not take the processor from a server that is starting.
        self.next_look = began + 3 * began.elapsed();
        if open != self.open {
            (self.open, self.last_change) = (open, Instant::now());
        }
        let first_of = |ports: &[u16]| ports.iter().find_map(|port| self.open.get(port).copied());
        if let Some(port) = self.given {
            return first_of(&[port]).map(Ok);
        }
        let (expected, patience) = match &self.named[..] {
            [] => (&self.likely, TIME_TO_SETTLE),
            _ => (&self.named, TIME_FOR_A_NAMED_PORT),
        };
        if let Some(address) = first_of(expected) {
            return Some(Ok(address));
        }
        let &any = self.open.values().next().filter(|_| self.last_change.elapsed() >= patience)?;
        let chosen = first_of(&self.likely).or((self.open.len() == 1).then_some(any));
        Some(chosen.ok_or_else(|| self.open.keys().copied().collect()))
    }
}

/// By port: where on the loopback interface these processes listen, and no other does.
pub(super) fn listening_addresses(processes: &[Pid]) -> BTreeMap<u16, SocketAddr> {
    // What they have inherited from us belongs to someone else.
    let sockets = &BTreeSet::from_iter(processes.iter().flat_map(sockets_of)) - &sockets_of("self");
    // The kernel takes milliseconds to write its tables.
    if sockets.is_empty() {
        return BTreeMap::new();
    }
    let tables = ["tcp6", "tcp"].map(|name| read_text(format!("/proc/self/net/{name}")));
    let listeners = tables.iter().flat_map(|table| table.lines()).filter_map(listener);
    let (own, others): (Vec<_>, Vec<_>) = listeners.partition(|(_, inode)| sockets.contains(inode));
    let is_shared = |port: u16| others.iter().any(|(other, _)| other.port() == port);
    let own = own.into_iter().filter(|(address, _)| !is_shared(address.port()));
    own.map(|(address, _)| (address.port(), address)).collect()
}

fn sockets_of(process: impl Display) -> BTreeSet<u64> {
    let files = fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
    let inode = |file: fs::DirEntry| {
        let target = file.path().read_link().ok()?;
        target.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
    };
    files.filter_map(inode).collect()
}

/// The loopback address and the inode of a row of the kernel's table, if it listens there.
fn listener(row: &str) -> Option<(SocketAddr, u64)> {
    let cells = Vec::from_iter(row.split_whitespace());
    let &[_, local, _, "0A", _, _, _, _, _, inode, ..] = &cells[..] else { return None };
    let (host, port) = local.split_once(':')?;
    let word = |digits: &[u8]| u32::from_str_radix(digits.to_str().ok()?, 16).ok();
    let words: Vec<_> = host.as_bytes().chunks(8).map(word).collect::<Option<_>>()?;
    let bytes = Vec::from_iter(words.into_iter().flat_map(u32::to_ne_bytes));
    let host = match <[u8; 4]>::try_from(&bytes[..]) {
        Ok(bytes) => IpAddr::from(bytes),
        Err(_) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?).to_canonical(),
    };
    let port = u16::from_str_radix(port, 16).ok()?;
    let host = match host {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        // Where the loopback interface has no IPv6 address, such a socket still takes IPv4.
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) if !has_ipv6() => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        _ => Some(host).filter(IpAddr::is_loopback)?,
    };
    Some((SocketAddr::new(host, port), inode.parse().ok()?))
}

fn has_ipv6() -> bool {
    read_text("/proc/self/net/if_inet6").lines().any(|row| row.ends_with(" lo"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_socket_that_listens_on_the_loopback_interface_counts() {
        let row = |host: [u8; 4], state: &str| {
            let host = u32::from_ne_bytes(host);
            listener(&format!(" 0: {host:08X}:1F40 00000000:0000 {state} 0:0 00:0 0 0 0 77 1"))
        };
        let local = Some(("127.0.0.1:8000".parse().unwrap(), 77));
        assert_eq!([row([127, 0, 0, 1], "0A"), row([0; 4], "0A")], [local; 2]);
        assert_eq!([row([10, 0, 0, 1], "0A"), row([127, 0, 0, 1], "01")], [None; 2]);
    }
}
