//! The messages of a cluster, as a timely dataflow of one exchange.
//!
//! A timely worker must stay on its thread, and a search has threads of its own, so the worker has one to itself. It
//! also keeps up the heartbeat while the search is busy. It lives as long as the process.

use super::handshake::Peer;
use super::link::{Alarm, Link};
use super::{HEARTBEAT, Hosts};
use crate::lang::Diagnostic;
use crate::limits::locked;
use crate::search::layers::Peers;
use serde_bytes::ByteBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::{self, Builder, Thread};
use std::time::{Duration, Instant};
use std::{fmt, io};
use timely::communication::allocator::ProcessBuilder;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::{Allocator, Hooks};
use timely::dataflow::InputHandle;
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::{Input, Operator};
use timely::worker::{Config, Worker};

/// The others find a loss at about the same time. If this process ended at once, they might blame it instead.
const GRACE: Duration = Duration::from_secs(2);
/// A message that no search sends.
const FAREWELL: [u8; 1] = [0];

/// To whom, from whom, and the bytes, of which a heartbeat has none.
type Message = (usize, usize, ByteBuf);

pub struct Cluster {
    fate: Arc<Fate>,
    outgoing: Sender<Vec<Vec<u8>>>,
    worker: Thread,
    /// By sender. What the process sends to itself goes straight there.
    incoming: Mutex<Vec<Receiver<Vec<u8>>>>,
    to_self: Sender<Vec<u8>>,
    bytes_sent: AtomicU64,
}

/// What ends the process when another is lost.
struct Fate {
    hosts: Hosts,
    end: fn(Diagnostic) -> !,
    has_lost: AtomicBool,
    /// Once this process has said farewell, the others are free to go.
    is_leaving: AtomicBool,
}

impl Fate {
    fn lose(&self, process: usize, why: &str) {
        if !self.has_lost.swap(true, Relaxed) {
            thread::sleep(GRACE);
            if !self.is_leaving.load(Relaxed) {
                let hint = "start them all again; with --checkpoint they go on from the last layer that all have";
                (self.end)(error!("{} {why}, so this run cannot go on", self.hosts.name(process)).hint(hint));
            }
        }
    }
}

impl Cluster {
    /// `end` is called, on some thread, if another process is lost.
    pub fn start(hosts: Hosts, peers: Vec<Option<Peer>>, end: fn(Diagnostic) -> !) -> io::Result<Cluster> {
        let (rank, (has_lost, is_leaving)) = (hosts.rank, Default::default());
        let fate = Arc::new(Fate { hosts, end, has_lost, is_leaving });
        let link = |(process, peer): (usize, Option<Peer>)| {
            let fate = fate.clone();
            let alarm: Alarm = Arc::new(move |why| fate.lose(process, &why));
            peer.map(|peer| Link::new(peer, alarm)).transpose()
        };
        let links = peers.into_iter().enumerate().map(link).collect::<io::Result<Vec<_>>>()?;
        let (inboxes, incoming): (Vec<_>, Vec<_>) = links.iter().map(|_| mpsc::channel()).unzip();
        let (hooks, to_self, (outgoing, rounds)) = (Hooks::default(), inboxes[rank].clone(), mpsc::channel());
        let local = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, socket_threads) = initialize_networking_from_sockets(local, links, rank, 1, hooks)?;
        // Dropping it would wait for threads that never end.
        std::mem::forget(socket_threads);
        let builder = builders.remove(0);
        // A worker that has no clock never parks.
        let clock = Some(Instant::now());
        let run =
            move || serve(Worker::new(Config::default(), Allocator::Tcp(builder.build()), clock), &rounds, inboxes);
        let worker = Builder::new().spawn(run)?.thread().clone();
        Ok(Cluster { fate, outgoing, worker, incoming: Mutex::new(incoming), to_self, bytes_sent: AtomicU64::new(0) })
    }
}

fn serve(mut worker: Worker, rounds: &Receiver<Vec<Vec<u8>>>, inboxes: Vec<Sender<Vec<u8>>>) {
    let (rank, processes, mut input) = (worker.index(), worker.peers(), InputHandle::new());
    worker.dataflow::<u64, _, _>(|scope| {
        let by_receiver = Exchange::new(|(to, _, _): &Message| *to as u64);
        scope.input_from(&mut input).container::<Vec<Message>>().sink(by_receiver, "Deliver", move |(input, _)| {
            input.for_each(|_, messages| {
                for (_, from, bytes) in messages.drain(..).filter(|(_, _, bytes)| !bytes.is_empty()) {
                    // The process is ending if nothing receives.
                    let _ = inboxes[from].send(bytes.into_vec());
                }
            });
        });
    });
    let mut last_sent = Instant::now();
    loop {
        let heartbeat = (last_sent.elapsed() >= HEARTBEAT).then(|| vec![Vec::new(); processes]);
        for round in rounds.try_iter().chain(heartbeat) {
            for (to, bytes) in round.into_iter().enumerate().filter(|(to, _)| *to != rank) {
                input.send((to, rank, ByteBuf::from(bytes)));
            }
            input.advance_to(input.time() + 1);
            last_sent = Instant::now();
        }
        worker.step_or_park(Some(HEARTBEAT / 2));
    }
}

impl Peers for Cluster {
    fn rank(&self) -> usize {
        self.fate.hosts.rank
    }

    fn processes(&self) -> usize {
        self.fate.hosts.len()
    }

    fn send(&self, mut messages: Vec<Vec<u8>>) {
        self.to_self.send(std::mem::take(&mut messages[self.rank()])).expect("the cluster holds its receivers");
        self.bytes_sent.fetch_add(messages.iter().map(|message| message.len() as u64).sum(), Relaxed);
        self.outgoing.send(messages).expect("the worker runs as long as the process");
        self.worker.unpark();
    }

    fn receive(&self) -> Vec<Vec<u8>> {
        locked(&self.incoming).iter().map(|from| from.recv().expect("the worker runs as long as the process")).collect()
    }

    fn bytes_sent(&self) -> u64 {
        self.bytes_sent.load(Relaxed)
    }

    fn part_from(&self, process: usize) -> ! {
        self.fate.lose(process, "has left the search, for a limit or an error of its own");
        loop {
            thread::park();
        }
    }

    fn leave(&self) {
        self.fate.is_leaving.store(true, Relaxed);
        self.send(vec![FAREWELL.to_vec(); self.processes()]);
        for from in locked(&self.incoming).iter() {
            while from.recv_timeout(HEARTBEAT / 50).is_err() && !self.fate.has_lost.load(Relaxed) {}
        }
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.fate.hosts.name(self.rank()))
    }
}
