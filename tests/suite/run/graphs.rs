//! Every algorithm against the pathfinding crate's Dijkstra, on random graphs and on those that have misled other solvers.

use crate::harness::with_spec;
use fastrand::Rng;
use pathfinding::prelude::dijkstra_all;

const SPEC: &str = r#"
puzzle roads
input each case {
  n: int, m: int, most: int
  roads: [(from: 0..n, to: 0..n, toll: int); m]
  towns: [(is_start: 0..=1, is_goal: 0..=1, bound: int, score: int); n]
}
start(town in 0..n where towns[town].is_start == 1) as "{town}"
state at: 0..n = town
move drive(road in 0..m where roads[road].from == at) as "{road}" {
  at = roads[road].to
  cost roads[road].toll
}
"#;
const GOAL: &str = "goal towns[at].is_goal == 1\n";
const ONE_GOAL: &str = "goal at == first(end in 0..n where towns[end].is_goal == 1)\nhint reversible\n";
const HINTS: &str = "hint bound max(towns[at].bound, 0)\nhint dead towns[at].bound < 0\n";
const CAP: &str = "limit most moves\n";
const WEIGHED: &[&str] = &["auto", "dijkstra", "astar", "iddfs", "idastar"];

#[derive(Clone, Debug, Default)]
struct Map {
    towns: usize,
    roads: Vec<(usize, usize, u64)>,
    starts: Vec<usize>,
    goals: Vec<usize>,
    /// -1 where no goal can be reached.
    bounds: Vec<i64>,
    scores: Vec<i64>,
    most_moves: Option<usize>,
}

impl Map {
    /// From the first town to the last.
    fn of(towns: usize, roads: &[(usize, usize, u64)]) -> Map {
        let (bounds, scores) = (vec![0; towns], vec![0; towns]);
        Map { towns, roads: roads.to_vec(), starts: vec![0], goals: vec![towns - 1], bounds, scores, most_moves: None }
    }

    fn random(random: &mut Rng, tolls: &[u64]) -> Map {
        let towns = random.usize(1..=24);
        let road =
            |random: &mut Rng| (random.usize(..towns), random.usize(..towns), tolls[random.usize(..tolls.len())]);
        let roads: Vec<_> = (0..random.usize(towns..=3 * towns)).map(|_| road(random)).collect();
        let mut some_towns = || (0..random.usize(1..=2)).map(|_| random.usize(..towns)).collect();
        let (starts, goals) = (some_towns(), some_towns());
        Map { starts, goals, scores: (0..towns).map(|_| random.i64(-4..=4)).collect(), ..Map::of(towns, &roads) }
    }

    fn two_way(mut self) -> Map {
        self.roads = self.roads.iter().flat_map(|&(from, to, toll)| [(from, to, toll), (to, from, toll)]).collect();
        self.goals.truncate(1);
        self
    }

    /// Each bound is any number up to the truth, so most are not consistent.
    fn with_bounds(mut self, random: &mut Rng) -> Map {
        let truth = |town| Map { starts: vec![town], most_moves: None, ..self.clone() }.cheapest(&self.goals);
        let mut bound = |truth: u64| [0, truth, random.u64(..=truth)][random.usize(..3)] as i64;
        self.bounds = (0..self.towns).map(|town| truth(town).map_or(-1, &mut bound)).collect();
        self
    }

    fn cheapest(&self, ends: &[usize]) -> Option<u64> {
        let onward = |place: &Option<(usize, usize)>| match *place {
            None => self.starts.iter().map(|&start| (Some((start, 0)), 0)).collect(),
            Some((_, made)) if Some(made) == self.most_moves => Vec::new(),
            Some((town, made)) => (self.roads.iter().filter(|road| road.0 == town))
                .map(|&(_, to, toll)| (Some((to, made + usize::from(self.most_moves.is_some()))), toll))
                .collect(),
        };
        let reached = dijkstra_all(&None, onward).into_iter();
        reached
            .filter(|(place, _)| place.is_some_and(|(town, _)| ends.contains(&town)))
            .map(|(_, (_, cost))| cost)
            .min()
    }

    fn input(&self) -> String {
        let head = format!("{} {} {}\n", self.towns, self.roads.len(), self.most_moves.unwrap_or(0));
        let roads = self.roads.iter().map(|(from, to, toll)| format!("{from} {to} {toll}\n"));
        let towns = (0..self.towns).map(|town| {
            let [is_start, is_goal] = [&self.starts, &self.goals].map(|towns| u8::from(towns.contains(&town)));
            format!("{is_start} {is_goal} {} {}\n", self.bounds[town], self.scores[town])
        });
        [head].into_iter().chain(roads).chain(towns).collect()
    }

    /// Where a path ends, and what it costs.
    fn follow(&self, path: &str) -> (usize, u64) {
        let labels: Vec<usize> = path.split(' ').map(|label| label.parse().unwrap()).collect();
        assert!(self.starts.contains(&labels[0]) && self.most_moves.is_none_or(|most| labels.len() - 1 <= most));
        labels[1..].iter().map(|&road| self.roads[road]).fold((labels[0], 0), |(town, cost), (from, to, toll)| {
            assert_eq!(from, town, "{path} on {self:?}");
            (to, cost + toll)
        })
    }
}

fn random_maps(seed: u64, tolls: &[u64], amend: impl Fn(Map, &mut Rng) -> Map) -> Vec<Map> {
    let random = &mut Rng::with_seed(seed);
    (0..40).map(|_| amend(Map::random(random, tolls), random).with_bounds(random)).collect()
}

fn capped(map: Map, random: &mut Rng) -> Map {
    Map { most_moves: Some(random.usize(..5)), ..map }
}

fn goals(map: &Map) -> Vec<usize> {
    map.goals.clone()
}

/// `ends` gives the towns where a solution may end. A search may go another way when no path is asked for.
fn check(rules: &str, algorithms: &[&str], maps: &[Map], ends: impl Fn(&Map) -> Vec<usize>) {
    let is_uniform = maps.iter().flat_map(|map| &map.roads).all(|road| road.2 == 3);
    let spec = if is_uniform { SPEC.replace("cost roads[road].toll", "cost 3") } else { SPEC.to_owned() };
    let spec = format!("{spec}{rules}output \"{{cost else -1}}\"\n");
    let input: String = maps.iter().map(Map::input).collect();
    let expected: Vec<_> = maps.iter().map(ends).zip(maps).map(|(ends, map)| (map.cheapest(&ends), ends)).collect();
    for algorithm in algorithms {
        let run = |flags: &[&str]| with_spec("run", &spec, &[&["--algo", algorithm], flags].concat(), &input).ok();
        let (costs, paths) = (run(&[]), run(&["--path"]));
        let (costs, paths): (Vec<&str>, Vec<&str>) = (costs.lines().collect(), paths.lines().collect());
        assert_eq!((costs.len(), paths.len()), (maps.len(), 2 * maps.len()));
        for (at, (map, (cost, ends))) in maps.iter().zip(&expected).enumerate() {
            let printed = cost.map_or("-1".to_owned(), |cost| cost.to_string());
            assert_eq!([costs[at], paths[2 * at]], [&printed; 2], "{algorithm} with {rules} on {map:?}");
            let followed = Some(paths[2 * at + 1]).filter(|&path| path != "-").map(|path| map.follow(path));
            assert_eq!(
                followed.filter(|(end, _)| ends.contains(end)).map(|(_, cost)| cost),
                *cost,
                "{algorithm} on {map:?}"
            );
        }
    }
}

#[test]
fn costs_of_any_size_and_free_cycles() {
    for (seed, tolls) in
        (0..).zip([&[1, 2, 3, 5, 9][..], &[0, 0, 0, 1, 2], &[0], &[1, 255, 256, 257, 1 << 31, 1 << 32, 1 << 50]])
    {
        check(&[GOAL, HINTS].concat(), WEIGHED, &random_maps(seed, tolls, |map, _| map), goals);
    }
}

#[test]
fn equal_costs() {
    check(&[GOAL, HINTS].concat(), &[WEIGHED, &["bfs"]].concat(), &random_maps(4, &[3], |map, _| map), goals);
}

#[test]
fn two_way_roads() {
    for (seed, tolls) in (5..).zip([&[3][..], &[0, 1, 6, 10], &[1, 2, 300, 1 << 40]]) {
        let maps = random_maps(seed, tolls, |map, _| map.two_way());
        check(ONE_GOAL, &["auto", "bidirectional", "iddfs"], &maps, goals);
        check(&[ONE_GOAL, HINTS].concat(), &["auto", "bidirectional", "idastar"], &maps, goals);
    }
}

#[test]
fn a_cap_on_moves() {
    let rules = [GOAL, HINTS, CAP].concat();
    check(&rules, WEIGHED, &random_maps(8, &[0, 1, 2, 20], capped), goals);
    check(&rules, &[WEIGHED, &["bfs"]].concat(), &random_maps(9, &[3], capped), goals);
}

#[test]
fn the_best_value_and_the_cheapest_way_to_it() {
    let best_among = |map: &Map, towns: Vec<usize>, sign: i64| {
        let score = |town: &usize| sign * map.scores[*town];
        let best = towns.iter().filter(|&&town| map.cheapest(&[town]).is_some()).map(score).max();
        towns.into_iter().filter(|town| Some(score(town)) == best).collect()
    };
    for (seed, tolls) in (10..).zip([&[3][..], &[0, 1, 2, 20]]) {
        let (maps, algorithms) = (random_maps(seed, tolls, capped), &["auto", "dijkstra"]);
        let highest = |map: &Map| best_among(map, (0..map.towns).collect(), 1);
        check(&["maximize towns[at].score\n", CAP].concat(), algorithms, &maps, highest);
        check("maximize towns[at].score\n", algorithms, &random_maps(seed, tolls, |map, _| map), highest);
        let rules = [GOAL, "minimize towns[at].score\n", CAP].concat();
        check(&rules, algorithms, &maps, |map| best_among(map, goals(map), -1));
    }
}

#[test]
fn a_path_found_under_symmetry_replays_on_the_real_map() {
    // Three copies of a map, with roads from one copy to another, look the same after a third of a turn.
    let tripled = |map: Map, random: &mut Rng| {
        let copy = |town: usize, turns: usize| town + turns % 3 * map.towns;
        let copies = |&(from, to, toll): &(usize, usize, u64)| {
            let twist = random.usize(..3);
            [0, 1, 2].map(|turns| (copy(from, turns), copy(to, turns + twist), toll))
        };
        Map {
            starts: map.starts.iter().map(|&town| copy(town, town)).collect(),
            goals: map.goals.iter().flat_map(|&town| [0, 1, 2].map(|turns| copy(town, turns))).collect(),
            ..Map::of(3 * map.towns, &map.roads.iter().flat_map(copies).collect::<Vec<_>>())
        }
    };
    for (seed, turns) in (12..).zip(["1..=2", "[1]"]) {
        let rules = format!("{GOAL}{HINTS}hint symmetry(turns in {turns}) {{ at = (at + turns * n / 3) % n }}\n");
        check(&rules, WEIGHED, &random_maps(seed, &[0, 1, 2, 7], tripled), goals);
        check(&rules, &["bfs"], &random_maps(seed, &[3], tripled), goals);
    }
}

#[test]
fn maps_that_have_misled_other_solvers() {
    // The bound makes A* reach town 3 the dear way first, and it must be opened again.
    let detour = Map::of(5, &[(0, 1, 1), (0, 2, 1), (1, 3, 1), (2, 3, 3), (3, 4, 5)]);
    let inconsistent = Map { bounds: vec![0, 6, 0, 0, 0], ..detour };
    let dear_goal_first = Map::of(4, &[(0, 3, 10), (0, 1, 1), (1, 2, 1), (2, 3, 1)]);
    let early_meeting = Map::of(3, &[(0, 1, 6), (1, 2, 6), (0, 2, 10)]);
    let start_is_goal = Map { goals: vec![0], ..Map::of(2, &[(0, 1, 1)]) };
    let maps = [inconsistent, dear_goal_first, early_meeting, start_is_goal].map(Map::two_way);
    assert_eq!(maps.each_ref().map(|map| map.cheapest(&map.goals)), [7, 3, 10, 0].map(Some));
    check(&[ONE_GOAL, HINTS].concat(), &[WEIGHED, &["bidirectional"]].concat(), &maps, goals);
}

#[test]
fn a_cost_past_the_largest_integer_is_an_error_only_if_the_answer_needs_it() {
    let (spec, dear) = ([SPEC, ONE_GOAL].concat(), i64::MAX as u64);
    let needless = Map::of(5, &[(0, 1, dear), (1, 2, dear), (0, 3, dear - 1), (3, 4, 1)]).two_way();
    let needed = Map::of(3, &[(0, 1, dear), (1, 2, 1)]).two_way();
    for algorithm in [WEIGHED, &["bidirectional"]].concat() {
        let run = |map: &Map| with_spec("run", &spec, &["--algo", algorithm], map.input());
        assert_eq!(run(&needless).ok(), format!("{dear}\n"), "{algorithm}");
        assert!(run(&needed).refused().contains("the total cost passes"), "{algorithm}");
    }
}
