//! Puts a breadth-first search together: its store, the checkpoint round that, and the other processes round both.

use super::Job;
use super::plan::Store;
use crate::checkpoint::{Fingerprint, Log};
use crate::search::Query;
use crate::search::bfs::{self, Layered};
use crate::search::layers::{
    Layers, ListedLayers, LoggedLayers, MemoryLayers, RankedLayers, Ranking, Share, SharedLayers, SnapshotLayers,
    TiledLayers,
};
use crate::search::nodes::Stop;
use crate::search::store::Packing;
#[cfg(hosted)]
use {
    super::{job::Extras, plan::WENT_TO_DISK},
    crate::limits::{Halt, Limit},
    crate::search::layers::{DiskLayers, SpillingLayers},
};

/// A ranking has at most so many bits.
const RANK_BITS: usize = 32;

/// The tests of `hosted` leave out of the playground's download what no browser can come to.
impl Job<'_> {
    pub(super) async fn breadth_first(&self) -> Result<Layered, Stop> {
        let ranking = self.extras.ranking.filter(|_| self.plan.store.value == Store::Ranked);
        let packing = ranking.map_or(Packing::of(self.query.space.shape()), |_| Packing::of_bits(RANK_BITS));
        let share = self.extras.peers.filter(|_| cfg!(hosted)).map(|peers| Share::new(peers, packing));
        let query = &Query { share: share.as_ref(), ..*self.query };
        match (self.plan.store.value, self.facts.plane, ranking) {
            (_, _, Some(ranking)) => self.over_ranks(query, ranking).await,
            (Store::Tiles, Some(plane), _) if cfg!(hosted) => {
                let shifts = self.runner.and_then(|runner| runner.shifts(plane)).ok_or(Stop::Outgrown)?;
                self.over(query, &mut TiledLayers::new(query, plane, shifts)).await
            }
            #[cfg(hosted)]
            (Store::Disk, ..) => {
                self.over_lists(query, &mut self.made_by_all(self.on_disk(query).map_err(Stop::Halt))?).await
            }
            // A checkpoint has the layers to begin again from, and processes must change their stores together.
            #[cfg(hosted)]
            (store, ..)
                if let Extras { may_spill: Some(may_spill), checkpoint: None, peers: None, .. } = self.extras =>
            {
                let open_disk = &|| {
                    let disk = if may_spill() { self.on_disk(query)? } else { return Err(Limit::Memory.into()) };
                    self.remark(WENT_TO_DISK);
                    Ok(disk)
                };
                let memory = MemoryLayers::new(query, store == Store::Bitmap);
                self.over(query, &mut SpillingLayers::Memory(memory, open_disk)).await
            }
            (store, ..) => {
                let made = MemoryLayers::new(query, store == Store::Bitmap);
                self.over_lists(query, &mut self.made_by_all(Ok(made))?).await
            }
        }
    }

    #[cfg(hosted)]
    fn on_disk<'q>(&self, query: &'q Query<'q>) -> Result<DiskLayers<'q>, Halt> {
        DiskLayers::new(query, self.options.disk().ok_or(Limit::Memory)?, self.options.disk_cap())
    }

    /// Processes begin a search only if it is the same one, and each has its store.
    fn made_by_all<T>(&self, store: Result<T, Stop>) -> Result<T, Stop> {
        let Some(peers) = self.extras.peers else { return store };
        let own = Fingerprint::of((self.space_key(), self.plan.store.value as u8)).words().to_vec();
        let (store, failure) = match store {
            Ok(store) => (Some(store), None),
            Err(stop) => (None, Some(stop)),
        };
        let all = peers.agree(failure.map_or(Ok(own.clone()), Err))?;
        all.iter().position(|theirs| *theirs != own).inspect(|&process| peers.part_from(process));
        store.ok_or(Stop::Outgrown)
    }

    fn log(&self, kind: &str) -> Option<Log> {
        let place = self.extras.peers.map(|peers| (peers.rank(), peers.processes()));
        let open = || Some(self.extras.checkpoint?.log(kind, (self.space_key(), place)));
        self.extras.checkpoint.and_then(|_| self.query.budget.off_the_clock(open))
    }

    async fn over_lists<'q>(&self, query: &'q Query<'q>, store: &'q mut dyn ListedLayers) -> Result<Layered, Stop> {
        match self.log("layers") {
            Some(log) => self.over(query, &mut LoggedLayers::new(query, store, log)).await,
            None => self.over(query, store).await,
        }
    }

    async fn over_ranks(&self, query: &Query<'_>, ranking: &dyn Ranking) -> Result<Layered, Stop> {
        let mut store = self.made_by_all(RankedLayers::new(query, ranking))?;
        match self.log("ranks-a").zip(self.log("ranks-b")) {
            Some(logs) => self.over(query, &mut SnapshotLayers::new(query, store, logs.into())?).await,
            None => self.over(query, &mut store).await,
        }
    }

    async fn over(&self, query: &Query<'_>, own: &mut dyn Layers) -> Result<Layered, Stop> {
        match query.share.filter(|_| cfg!(hosted)) {
            Some(share) => bfs::search(query, &mut SharedLayers { query, share, own }, self.plan.max_depth).await,
            None => bfs::search(query, own, self.plan.max_depth).await,
        }
    }
}
