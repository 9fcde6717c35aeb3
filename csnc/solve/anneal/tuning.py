"""The annealer's tuned constants. None affects what is valid or proved. benchmarks/tuning.py varies them."""

from typing import NamedTuple


class Variant(NamedTuple):
    """What the runs of a walk differ in. A pair is a value at the start of a run, and at its end."""

    least_scale: tuple[float, float]  # The least penalty scale, in temperatures.
    repair_share: float  # Of the proposals, while a constraint is broken.
    weight_growth: float  # Of a constraint's weight, once each of its repairs has been refused.
    weight_decay: float
    downhill_rate: tuple[float, float] = (0.7, 0.015)  # Downhill moves for each group in a sweep.


class CircuitVariant(NamedTuple):
    """What the runs over a circuit differ in."""

    first_heat: float  # The first temperature, in large losses.
    last_heat: float  # The last, in small losses.
    least_scale: float  # The least penalty scale, in temperatures.
    largest_scale: float  # In large losses. Past that, weights single out the rules that stay broken.
    scale_drift: float  # In a round: up while no state is valid, and else down.
    weight_growth: float  # Of each broken rule's weight, in a round with no valid state.
    weight_decay: float


class Motion(NamedTuple):
    """The constants of mean-field annealing. spins/mean_field.py has the equations."""

    step: float
    first_pull: float  # At about 1, the levels begin to leave zero.
    last_pull: float
    hold: float  # How much of the pull's fall a spin at a wall is spared.
    first_kept: float  # Of a speed. Past 1, it feeds the spins that are still in doubt, since the walls stop the rest.
    last_kept: float
    first_level: float
    jitter: float  # Or else replicas would fall into step while they are all near zero.


class TabuStyle(NamedTuple):
    """An option that is dropped is tabu for up to `tenure` moves, and more for each group that is left out."""

    tenure: float
    tenure_per_open: float
    temperature: float  # Of the noise on each loss. A little only breaks ties.
    weight_growth: int  # Of the worth of one group that is left out, at each move.


# The walk. No variant is best everywhere, so runs take turns: random problems want heat, and structured ones repairs.
SATISFYING = Variant((4.0, 6.0), 0.5, 0.005, 0.9), Variant((2.5, 7.0), 0.9, 0.025, 0.85)
OPTIMISING = Variant((2.5, 6.0), 0.5, 0.05, 0.98), Variant((1.8, 5.0), 0.5, 0.07, 0.98, (0.7, 0.005))
ROUND = 1024  # Proposals between adjustments: enough to measure a rate, and to hide what adjusting costs.
STRETCH_SHARE = 0.5  # Where there is a sequence. Most are refused from their ends, so they are cheap.
LONGEST_MOVED = 3  # Stops that are moved along a sequence at once, as in Or-opt.
SWAP_SHARES = 0.3, 0.8  # The share of swaps follows their success, within a range that keeps both kinds measured.
PERMUTATION_SWAPS = 0.98  # The top of that range where every shift breaks a rule.
SWAP_SMOOTHING = 0.02  # A round accepts few moves, so the share follows about fifty rounds.
SCAN_LENGTH = 48  # Options that a shift passes over. Each is far cheaper than a proposal, but delays other groups.
REPAIR_LENGTH = 256  # Members that a repair looks at, so that one long rule cannot stall a round.

HOTTEST_QUANTILE = 0.95  # Of the groups' spreads, so that a few hubs do not decide the temperature.
COLDEST_QUANTILE, COLDEST_SHARE = 0.05, 0.02  # At this share of a small weight, even that is all but never given up.
PERMUTATION_RATE = 2.4  # Downhill moves in a sweep. With no broken states to escape through, fewer is merely stuck.
NEGLIGIBLE_LOSS = 0.05  # A loss under this many temperatures is a tie-break, and no sign of heat.
RESPONSE, RESPONSE_PER_RUN = 0.2, 100  # How far log temperature moves in a round: less in a long run, to be steady.
RATE_SMOOTHING, LEAST_RATE = 0.1, 0.3  # An error is relative to the recent rate, which must not be near zero.
MAX_ERROR = 3.0  # So that one burst of downhill moves does not freeze the run.
SPARSE_CHOICE, RECOUNTS = 2, 50  # In the second variant, the rate is for so many times the groups that are in use.
QUENCH = 0.9  # From here on the temperature falls to its lowest, so that every run ends cold.

FIRST_SCALE = 4  # The penalty scale to begin with, in temperatures: most constraints hold, but not all.
LARGEST_SCALE = 10  # In the widest spread. No move gains so much.
SCALE_DRIFT = 0.05  # In a round: up while no state is valid, and else down, which keeps the walk near the boundary.
DECAY_INTERVAL = 8  # Rounds. A decay visits every weighted constraint.
FEW_CONSTRAINTS = 30  # Below this, weights grow more slowly: the common scale is as good as one for each.
MAX_REPAIRS = 1000  # A longer rule's weight grows as if it were this long, or else it would hardly grow.
MAX_WEIGHT = 1e6  # Sums of weights must still show a difference of 1.
# A run that a deadline squeezes, and that has met no valid state, ends on repairs alone.
RESCUE_PROPOSALS = 20  # For each broken constraint. A few would do, but repairs are slow, and the pace is a guess.
POLISH_EXCHANGES, POLISH_SWEEPS = 200, 20  # They bound the final descent, which mostly ends far sooner.
POLISH_COST, POLISH_SHARE = 4, 0.1  # The time kept back for it: so many sweeps' worth, up to this share of the run.
MOST_DIFFERENT = 2  # Units that two states differ in, for each that is on in both. More would be all one piece.

# The circuit. Work is counted in visits to an edge, so that a long chain of repairs takes no more than its share.
VISIT = 7  # Nanoseconds.
NODE_WORK, PROPOSAL_WORK = 2, 10  # Computing a node, and drawing and judging a move, in visits.
CIRCUIT_ROUND = 16_384  # Visits between adjustments: some hundreds of simple moves.
VISITS_PER_EDGE = 8  # In a sweep. That is about one proposal for each option, as in the walk.
# Shares of the work, for shift, fill, swap, step, jump, transfer, mend and improve. Blocks and critical paths pay best.
MOVE_SHARES = 2, 1, 5, 1, 1, 1, 1, 1
STYLE_SHARES = 1, 0.5, 1  # Plain, with repairs, and with slides too. Each is the only one that works somewhere.
UNBLOCK_SHARE = 40  # Of improving with slides, where a rule over comparisons can be met in another way.
# Schedules like a warm end, and packings a cold one. No pace of the penalties was plainly best, so the two differ.
CIRCUIT_VARIANTS = (
    CircuitVariant(0.3, 0.3, 3.0, 2.0, 0.02, 0.02, 0.99),
    CircuitVariant(0.25, 0.12, 3.0, 3.0, 0.01, 0.01, 0.995),
)
LARGE_LOSS, SMALL_LOSS = 0.75, 0.03  # Quantiles. Further out, a few odd moves would decide the temperature.
LOSS_MEMORY = 0.99  # In a round. Losses shrink as the state improves, and the temperature must follow.
LOSS_POWERS = 128  # Powers of two that losses are counted in: enough for any whole number times any likely weight.
CIRCUIT_QUENCH = 0.96  # From here on a run goes back to its best state, and climbs.
HOPELESS = 2  # Times the loss allowed. Slides seldom win back more than that, so the chain is given up.
UNFINISHED_LOSS = 3  # Times its loss so far: a guess at the whole, without which giving up would cool the run.
SATISFYING_RISE = 5  # Of the penalty scale in a run with nothing soft. At its least, some rule is always broken.
LEAST_MISS = 0.3  # What a rule costs for being broken at all, so that a near miss is still worth mending.
END_ODDS = 12  # For the end of a run on a critical path, against its inside, which only leads across plateaus.
MAX_BLOCK = 8  # Groups. Longer blocks are all but never accepted.
TRANSFERS_PER_EXCHANGE = 3  # Exchanging two integers' values matters only where they must differ.
PROBES = 6  # Random items to try before a scan, which would favour those that follow a gap.
TRACES = 3  # Ways down from a broken rule to try, since one may end at what the move has already changed.
MAX_EJECTIONS = 3  # Repairs in a chain that change a group, or fail. Each is a guess, so more seldom all fit.
PUSHES_PER_INTEGER = 4  # In a chain. An integer may be pushed along several paths, but a cycle must end.
MAX_WOKEN = 3  # Integers of one test that try to slide. The first takes most of the room.
LEAN_REACH = 100  # Comparisons that a lean is passed along. Each costs a pass over all the tests.
TRIAL_SHARE, TRIAL_SWEEPS = 0.1, 64  # Of the time, and in a run, to see which of two forms of a problem anneals better.

# The thermostat, for permutations and for a circuit in lanes. A rate is the share of proposals that go downhill.
RESPONSES = 0.01, 0.5  # The least and the most that log temperature moves in a round.
STEADY_COUNT = 5  # Downhill moves. A round that should have fewer says little, so it moves the temperature less.
LAYOUT_RATES = 0.04, 3  # At the start, and at the end times the rows squared: a move or two in a sweep.
TOUR_RATES = 0.03, 0.0005  # Lower, since most proposals do not close the tour.
LANE_RATES = 0.12, 0.015  # The best state is kept, so a run need not end cold. Low autocorrelation likes 0.05.

# Permutations.
MOST_PRODUCTS = 4  # Of flows and distances. One-way tables take two, and a second objective two more.
FEWEST_STOPS = 6  # For fewer, swaps do as well as a tour's moves.
NEAR_RANKS = 4  # Half of the proposals go to one of so many nearest cities.
PROPOSALS_PER_CITY = 50  # In a sweep, which then does about as much as one of the walk.

# A circuit in lanes.
CONE_OVERLAP = 10  # How many flips may reach a node, on average. Past that, computing only what changes is as quick.
MOST_IN_CONES = 10_000_000  # Nodes listed, which is some hundreds of megabytes while they are sorted.
LANE_VISIT = 1.5  # Nanoseconds.
LAST_SWEEPS = 4  # At no temperature, for a large problem whose best state is its last.

# Tabu search over conflicts.
TABU_WORK, LONG_WALK = 1e7, 2e8  # The walk has every shorter run than the first, and one in four past the second.
TABU_PIECES = 16  # Of a run, at least, so that it can change its style.
TABU_VECTORS = 256  # That a move looks at, so that many groups left out do not slow it.
USUALLY_OPEN = 8  # Groups that are left out at a time, for an estimate of the work.
GROUP_WORTH, WORTH_KEPT = 64, 0.7  # Without any weight; and the share of the weights that is kept when they fall.
WEIGHTED = TabuStyle(10.0, 0.6, 0.05, 2)  # It solves structured colourings at once, and random ones hardly ever.
WEIGHTED_SHARE = 0.15  # So it has the start of a run.
PLAIN = TabuStyle(7.0, 0.6, 1.0, 0)  # Close to Bloechliger and Zufferey's tenures.
GENERATION = 5  # Moves for each group, to improve a child. Three times as many took over twice as long.
CYCLE = 10  # Generations between the returns of an elder, as Moalic and Gondran have it.
ALIKE = 0.05  # Parents that differ in fewer of the groups have no more to give each other.
PACKING = TabuStyle(4.0, 0.0, 0.0, 0)
UNIFORM_HEAT, VARIED_HEAT = (0.22, 0.18), (0.25, 0.03)  # In median gains. Equal gains leave nothing to cool for.

# Mean-field annealing. An evolution strategy fitted the motion to fifteen graphs, at lengths from 80 to 3,000 sweeps.
MOTION = Motion(2.7, 1.06, 0.1, 0.53, 0.976, 1.04, 0.2, 1e-3)
LONG_MOTION = Motion(2.5, 1.07, 0.18, 0.56, 0.976, 1.06, 0.2, 1e-3)
CROWD = 30  # Where every spin has so many neighbours they are all alike, and holding some back gains less.
CROWDED_MOTION = Motion(3.0, 1.05, 0.13, 0.3, 0.99, 1.05, 0.15, 0.01)
# Biases would lead every replica the same way out of zero, so they begin colder, and further apart.
CROWDED_BIASED_MOTION = CROWDED_MOTION._replace(first_pull=0.7, first_level=2.0)
DESCENT = Motion(1e9, 0.0, -1e-6, 0.0, 0.0, 0.0, 0.0, 0.0)  # Each spin goes to the wall that its input favours.
INERTIA = 0.42  # A spin's step shrinks by this power of its reaction over its spread, so hubs move slowly.
LEAST_REACTION = 0.2  # In spreads. A spin beside only hubs would otherwise take wild steps.
FIRST_LEVELS = 4096  # Random numbers that the first levels are drawn from. Chaos soon hides the repeats.
FEWEST_DENSE = 64  # Spins. With fewer, sparse rows are as quick, and round nothing.
OUTLIER = 6  # Times the mean size of a spin's couplings. Past that, one would leave the rest too few bits.
DENSE = 0.15  # Of all pairs. From here on, summing whole rows is quicker than looking up each neighbour.
LOPSIDED = 1.5  # Spreads. Where most spins have a stronger field than this, the biases are a penalty's.
LONG_RUN = 1000  # Sweeps. By this length, whichever kernel is the slower on a graph has begun to catch up.
SMALL_GRAPH = 500  # Spins. Among so few, the mean-field replicas often all end in one state.
FEW_NEIGHBOURS = 5.5  # On average. With no more, elimination and recombining do most of the work.
HUB = 3  # Times the mean number of neighbours. A random graph's busiest spin has fewer.
METROPOLIS_TIME = 1.5  # Times that of a mean-field run, at most. With less, it seldom finds what that has missed.
METROPOLIS_SWEEPS = 4  # About so many are as good as one sweep of mean-field annealing.

# Shrinking and recombining.
LEAST_ELIMINATED = 0.03  # Of the spins, in a round. For fewer, copying the graph costs more than it saves.
ELIMINATING_SWEEPS = 40  # In a very large graph it costs about so many, so a shorter run goes without.
PARENTS = 16, 8, 4, 2  # The more, the better the child, if they still have enough in common.
CONTRACTED = 0.6  # Of the spins, at most, so that all the levels together cost about as much as the first.
RECOMBINING_SWEEPS = 300  # Recombining costs some tens of sweeps, and on a random graph it gains little.
RECOMBINING_SHARE = 0.3  # The most of a run's time that is kept back for it.
INNER_SWEEPS, INNER_SWEEPS_PER_SPIN = 300, 2  # For a contracted graph. Longer runs leave less variety for the next.
MERGE_SWEEPS = 32  # Two states leave a graph that elimination all but solves.

# Metropolis in lanes. A temperature is a share of how widely one unit's net input varies over random states. A run
# moves from the units where it varies most to those where it varies least, so no single weight decides either end.
SPREAD_QUANTILES = 1, 0.95, 0.25, 0.03
SPREAD_SHARES = 0.35, 0.35, 0.09, 0.04
HUB_TIME, MAX_HUB_TIME = 0.08, 0.3  # A few hubs can decide the whole state, so they get time by how far they stand out.
SELECTION = 0.4  # Below population annealing's own 1, which leaves too little variety in so few lanes.
STAGE_SWEEPS, MAX_STAGES = 25, 50  # Copies need some sweeps to drift apart, and each selection loses variety.
TABLE_WORK, MIN_TEMPERATURES = 4000, 16  # A new temperature fills a table, so on a small problem it serves many sweeps.
ROUNDING = 0.05  # Of a small weight: the quantum at which rounding is lost in the thermal noise.

# Tiers.
TIER_RATIOS = 3, 10  # Of a tier to what is below it. Assignments like the first, and colourings need the second.
TRUE_SHARE = 0.04  # Of a run, for the true weights at its end.
TIER_SWEEPS = 200  # A shorter run has no time for a low tier.
TIER_DIGITS, COMMON_WEIGHTS = 4, 5  # A tier's step is one of so many powers of ten, or of the commonest weights.

# Very large problems, whose preparation is long enough to keep someone waiting.
VERY_LARGE = 200_000  # Units.
STRAYS = 0.01  # So small a share of the units is not worth the time that it takes to part them from the rest.

# The plan. Lengths are in sweeps, and work in rough nanoseconds.
EFFORT_WORK = 3e9  # With no time limit, about as long as someone will wait.
SWEEPS_PER_UNIT, MAX_EFFORT = 100, 40_000  # A small problem is solved long before that.
MIN_EFFORT, MIN_FREE_EFFORT = 600, 250  # However large the problem, fewer is a quench: with rules, and with none.
SHORT_RUNS = 256, 256, 64, 64, 16, 16  # Divisors of the effort. They end an easy search early, and cost a sixth.
PAIR_EFFORT, MAX_LONG_PAIRS = 8000, 4  # Long runs come in pairs, one of each variant. More effort buys restarts.
LAST_RESORT_WORK = 1e9  # Spent on a small problem with no valid state, before giving up.
INDEPENDENT_SWEEPS = 200  # Many runs share the effort only down to this, since shorter ones are seldom any good.
SHORTEST, SHORTEST_SECONDS = 16, 3e-4  # Setting up a shorter run costs more than making it.
FIRST_RUN, FIRST_RUN_SECONDS = 128, 0.1  # Preparing a problem costs more than this, so a first run may as well.
LONGEST = 2_000_000  # Beyond this, restarts are the safer use of time.
GROWTH, TARGET_GROWTH = 5, 2  # Runs grow quickly, to leave most time for the last, unless one may end the search.
STALL_RATIO, STALL_SWEEPS = 4, 200  # A run so much longer than the best, and no better, shows a rugged problem.
RESTART_RATIO = 3  # Restarts then get this much time for each longer run that is still tried.
RESTART_SWEEPS = 100  # The least best length, since a very short run is best only by luck.
RESTARTS = 1, 2, 0.5, 1, 0.5, 4, 0.5, 1, 2, 0.5  # Multiples of the best length, each with a like share of time.
