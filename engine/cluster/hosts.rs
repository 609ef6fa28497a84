//! The file that lists the processes.

use crate::lang::{Diagnostic, Source, Span, counted};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

pub struct Hosts {
    /// By rank: the line as it was written, and its address.
    listed: Vec<(String, SocketAddr)>,
    /// That of this process.
    pub rank: usize,
}

impl Hosts {
    /// Blank lines and `#` comments are passed over.
    pub fn new(file: &Source, rank: usize) -> Result<Hosts, Diagnostic> {
        let mut listed: Vec<(String, SocketAddr)> = Vec::new();
        for (number, line) in (1..).zip(file.text.lines()) {
            let entry = line.split('#').next().unwrap_or_default().trim();
            if entry.is_empty() {
                continue;
            }
            let refusal = |error: Diagnostic| error.quoting(&file.name, number, line, Span::new(0, line.len()));
            let address = resolved(entry).map_err(refusal)?;
            if let Some(other) = listed.iter().position(|(_, known)| *known == address) {
                return Err(refusal(
                    error!("this is the address of process {other} too").hint("give each its own port"),
                ));
            }
            listed.push((entry.to_owned(), address));
        }
        if rank >= listed.len() {
            let error = error!("there is no process {rank}: {} lists {}", file.name, counted(listed.len(), "host"));
            return Err(error.hint("ranks count from 0"));
        }
        Ok(Hosts { listed, rank })
    }

    pub fn len(&self) -> usize {
        self.listed.len()
    }

    pub fn address(&self, rank: usize) -> SocketAddr {
        self.listed[rank].1
    }

    /// Where this process listens. What is asked for may leave out the port.
    pub fn listening_address(&self, asked: Option<&str>) -> Result<SocketAddr, Diagnostic> {
        let (entry, own) = &self.listed[self.rank];
        if let Some(asked) = asked {
            let with_own_port =
                asked.trim_matches(['[', ']']).parse().map(|ip: IpAddr| SocketAddr::new(ip, own.port()));
            let error = || {
                error!("`{asked}` is no address to listen on")
                    .hint("write an IP address, such as `0.0.0.0` or `10.0.0.2:7000`")
            };
            return asked.parse().or(with_own_port).map_err(|_| error());
        }
        let is_name = entry.parse::<SocketAddr>().is_err() && !entry.starts_with("localhost:");
        let has_remote_caller = self.listed[self.rank..].iter().any(|(_, address)| !address.ip().is_loopback());
        if is_name && own.ip().is_loopback() && has_remote_caller {
            let error = error!("on this machine `{entry}` stands for {own}, which no other machine can reach");
            let error = error.note("Debian and Ubuntu map a machine's own name to 127.0.1.1 in /etc/hosts");
            return Err(error.hint("add `--listen 0.0.0.0`, or list the address by which the others know this machine"));
        }
        Ok(*own)
    }

    /// `process 2 (10.0.0.3:7000)`.
    pub fn name(&self, rank: usize) -> String {
        format!("process {rank} ({})", self.listed[rank].0)
    }
}

fn resolved(entry: &str) -> Result<SocketAddr, Diagnostic> {
    let example = "write one `address:port` a line, such as `10.0.0.2:7000` or `[::1]:7000`";
    let found = entry.to_socket_addrs().map_err(|error| error!("`{entry}` is no address: {error}").hint(example))?;
    // The least, since all processes must pick the same one of a name's addresses.
    match found.min() {
        Some(address) if !address.ip().is_unspecified() && address.port() != 0 => Ok(address),
        _ => Err(error!("`{entry}` does not say where the others can reach this process").hint(example)),
    }
}
