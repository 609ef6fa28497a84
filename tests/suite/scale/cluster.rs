use super::{NINE_PANCAKES, pancakes};
use crate::harness::{ENGINE, Ran, engine_in};
use serde_json::json;
use std::fs;
use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::thread::{sleep, spawn};
use std::time::Duration;

const SECRET: &str = "00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff";

/// Processes on the loopback, with their hosts and their input in one folder.
struct Cluster {
    folder: tempfile::TempDir,
    addresses: Vec<SocketAddr>,
}

/// It is killed if a test fails while it runs.
struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Process {
    fn finish(mut self) -> Ran {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.0.stdout.take().unwrap().read_to_string(&mut stdout).unwrap();
        self.0.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        Ran { stdout, stderr, status: self.0.wait().unwrap().code().unwrap_or(-1) }
    }
}

impl Cluster {
    fn new(processes: usize, input: &str) -> Cluster {
        let free: Vec<_> = (0..processes).map(|_| TcpListener::bind("127.0.0.1:0").unwrap()).collect();
        let addresses: Vec<SocketAddr> = free.iter().map(|listener| listener.local_addr().unwrap()).collect();
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("hosts"), addresses.iter().map(|own| format!("{own}\n")).collect::<String>())
            .unwrap();
        fs::write(folder.path().join("level.in"), input).unwrap();
        Cluster { folder, addresses }
    }

    fn start(&self, rank: usize, command: &[&str], secret: &str) -> Process {
        let mut process = Command::new(ENGINE);
        process.current_dir(&self.folder).args(command).args(["--hosts", "hosts", "--rank", &rank.to_string()]);
        Process(process.env("PUZ_SECRET", secret).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap())
    }

    fn start_all(&self, command: &[&str]) -> Vec<Process> {
        (0..self.addresses.len()).map(|rank| self.start(rank, command, SECRET)).collect()
    }

    /// What process 0 gives. The others must print nothing, and end with its status.
    fn run(&self, command: &[&str]) -> Ran {
        let mut all: Vec<Ran> = self.start_all(command).into_iter().map(Process::finish).collect();
        assert!(all[1..].iter().all(|other| other.stdout.is_empty() && other.status == all[0].status), "{all:?}");
        all.swap_remove(0)
    }

    fn alone(&self, command: &[&str]) -> String {
        engine_in(self.folder.path(), command, "").ok()
    }
}

#[test]
fn three_processes_give_the_published_table_with_each_store() {
    for more in [&[][..], &["--disable", "ranks"], &["--disable", "ranks", "--threads", "1", "--checkpoint", "kept"]] {
        let ran = Cluster::new(3, &pancakes(9)).run(&[&["explore", "pancake", "level.in", "--json"], more].concat());
        assert_eq!(ran.json()[0]["by_depth"], json!(NINE_PANCAKES), "{more:?}");
    }
}

#[test]
fn paths_are_those_of_one_machine() {
    let levels = [
        ("pancake", pancakes(8)),
        (
            "tiles",
            "2 3\n5 4 3 2 1 0\n1 2 3 4 5 0\n2 2\n0 2 1 3\n0 1 2 3\n3 3\n8 6 7 2 5 4 3 0 1\n1 2 3 4 5 6 7 8 0\n"
                .to_owned(),
        ),
        ("watersort", "6 4\nABCD\nBCDA\nDABC\nCDAB\n-\n-\n".to_owned()),
        ("merge", "3\n2 2 2\n4 4 4\n8 8 8\n".to_owned()),
    ];
    for (spec, input) in levels {
        let (cluster, command) = (Cluster::new(2, &input), ["run", spec, "level.in", "--path", "--algo", "bfs"]);
        assert_eq!(cluster.run(&command).ok(), cluster.alone(&command), "{spec}");
    }
}

#[test]
fn strangers_are_dropped_and_the_run_goes_on() {
    let (cluster, command) = (Cluster::new(2, &pancakes(6)), ["explore", "pancake", "level.in"]);
    let first = cluster.start(0, &[&command[..], &["--stats"]].concat(), SECRET);
    let mut attempts =
        (0..500).map(|_| TcpStream::connect(cluster.addresses[0]).inspect_err(|_| sleep(Duration::from_millis(20))));
    let _silent = attempts.find_map(Result::ok).unwrap();
    TcpStream::connect(cluster.addresses[0]).unwrap().write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    assert!(cluster.start(1, &command, &SECRET.replace('0', "1")).finish().refused().contains("another secret"));
    fs::write(cluster.folder.path().join("other.in"), pancakes(5)).unwrap();
    assert!(
        cluster.start(1, &["explore", "pancake", "other.in"], SECRET).finish().refused().contains("has another input")
    );
    assert_eq!(cluster.start(1, &command, SECRET).finish().ok(), "");
    assert_eq!(first.finish().ok(), cluster.alone(&command));
}

#[test]
fn a_process_that_dies_or_goes_silent_is_named_by_the_others() {
    let lose = |signal: &str| {
        let cluster = Cluster::new(3, &pancakes(12));
        let mut processes =
            cluster.start_all(&["explore", "pancake", "level.in", "--threads", "1", "--checkpoint", "kept"]);
        let (lost, kept) = (processes.remove(1), cluster.folder.path().join("kept/process-1"));
        let has_begun = || {
            fs::read_dir(&kept).is_ok_and(|mut files| {
                files.any(|file| file.unwrap().file_name().to_string_lossy().starts_with("case"))
            })
        };
        assert!((0..1500).inspect(|_| sleep(Duration::from_millis(20))).any(|_| has_begun()));
        assert!(Command::new("kill").args([signal, &lost.0.id().to_string()]).status().unwrap().success());
        for ran in processes.into_iter().map(Process::finish) {
            assert!(
                ran.status == 3 && ran.stderr.contains(&format!("process 1 ({})", cluster.addresses[1])),
                "{ran:?}"
            );
        }
    };
    lose("-KILL");
    lose("-STOP");
}

#[test]
fn a_cluster_goes_on_from_its_checkpoints() {
    let cluster = Cluster::new(2, &pancakes(9));
    let command = ["run", "pancake", "level.in", "--path", "--algo", "bfs", "--no-hints"];
    let keeping = [&command[..], &["--checkpoint", "kept"]].concat();
    assert_eq!(cluster.run(&[&keeping[..], &["--max-states", "60000"]].concat()).status, 3);
    assert_eq!(cluster.run(&keeping).ok(), cluster.alone(&command));
}

#[test]
fn a_bad_list_of_hosts_is_refused_at_its_line() {
    let (cluster, command) = (Cluster::new(2, "3 3"), ["run", "hanoi", "level.in"]);
    assert!(cluster.start(2, &command, SECRET).finish().refused().contains("there is no process 2"));
    for weak in ["", "a", &SECRET[1..], &"correct horse ".repeat(9)] {
        assert!(cluster.start(0, &command, weak).finish().refused().contains("256 bits in PUZ_SECRET"));
    }
    for hosts in ["127.0.0.1:7001\n127.0.0.1\n", "127.0.0.1:7001\n0.0.0.0:7002\n", "127.0.0.1:7001\n127.0.0.1:7001\n"] {
        fs::write(cluster.folder.path().join("hosts"), hosts).unwrap();
        assert!(cluster.start(0, &command, SECRET).finish().refused().contains("hosts:2:1"), "{hosts}");
    }
}

#[test]
fn the_wait_for_others_keeps_to_the_time_limit() {
    let ran = Cluster::new(2, "3 3").start(0, &["run", "hanoi", "level.in", "--timeout", "200ms"], SECRET).finish();
    assert!(ran.status == 3 && ran.stderr.contains("did not join within 0.2 s"), "{ran:?}");
}

#[test]
fn a_name_that_stands_for_the_loopback_is_explained() {
    // This is no IP address as written, so it is looked up as a name is. Process 0 calls nobody.
    let cluster = Cluster::new(2, "3 3");
    fs::write(cluster.folder.path().join("hosts"), "127.257:7001\n192.0.2.1:7001\n").unwrap();
    let error = cluster.start(0, &["run", "hanoi", "level.in"], SECRET).finish().refused();
    assert!(error.contains("stands for 127.0.1.1:7001") && error.contains("--listen 0.0.0.0"), "{error}");
}

/// Passes bytes on until either side ends, with a bit flipped at this offset, and gives all that it saw.
fn relayed(mut from: TcpStream, mut to: TcpStream, flip: usize) -> Vec<u8> {
    let (mut seen, mut buffer) = (Vec::new(), [0; 4096]);
    while let Ok(count @ 1..) = from.read(&mut buffer) {
        flip.checked_sub(seen.len()).filter(|&at| at < count).into_iter().for_each(|at| buffer[at] ^= 1);
        seen.extend(&buffer[..count]);
        if to.write_all(&buffer[..count]).is_err() {
            break;
        }
    }
    let _ = to.shutdown(Shutdown::Write);
    seen
}

/// Process 0 listens elsewhere, behind a relay at its listed address. Gives its result, and what was sent to it.
fn behind_a_relay(flip: usize) -> (Ran, Vec<u8>) {
    let (cluster, command) = (Cluster::new(2, &pancakes(8)), ["explore", "pancake", "level.in", "--disable", "ranks"]);
    let relay = TcpListener::bind(cluster.addresses[0]).unwrap();
    let hidden = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let first = cluster.start(0, &[&command[..], &["--listen", &hidden.to_string()]].concat(), SECRET);
    let mut attempts = (0..1500).map(|_| TcpStream::connect(hidden).inspect_err(|_| sleep(Duration::from_millis(20))));
    let (inner, _second) = (attempts.find_map(Result::ok).unwrap(), cluster.start(1, &command, SECRET));
    let (outer, _) = relay.accept().unwrap();
    let [from, to] = [&inner, &outer].map(|socket| socket.try_clone().unwrap());
    spawn(move || relayed(from, to, usize::MAX));
    let seen = relayed(outer, inner, flip);
    (first.finish(), seen)
}

#[test]
fn traffic_looks_random_and_a_changed_bit_is_noticed() {
    let (ran, seen) = behind_a_relay(usize::MAX);
    assert!(ran.ok().contains("40320"));
    let zeros = seen.iter().filter(|&&byte| byte == 0).count();
    assert!(seen.len() > 50_000 && zeros < seen.len() / 100, "{zeros} zeros in {} bytes", seen.len());
    let (ran, _) = behind_a_relay(30_000);
    assert!(ran.status == 3 && ran.stderr.contains("process 1") && !ran.stdout.contains("40320"), "{ran:?}");
}
