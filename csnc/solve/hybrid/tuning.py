"""The hybrid search's tuned constants. None affects what is valid or proved. Times are seconds of one core."""

# With no time limit.
LANES = 4  # Tasks that are out at once. More would use more cores, but each would know less of the others.
BUSY_LANES = 2  # Those that never idle. On two cores, filling the others would only slow the tasks that matter.
EFFORT = 19  # On two cores, about as long as someone will wait.
LEAST_STALL = 0.18  # It stops when it has spent this share of the effort with no gain,
STALL = 1.5  # and also this many times what it took to reach the best.

# Over wide integers CP-SAT can work for ever without counting it. No other task comes near these.
STUCK_SECONDS, STUCK_RATIO = 10, 15
STUCK_BYTES, BYTES_PER_ITEM = 7e8, 3000

# Sharing out the time. A prior is a first weight, for a problem that suits the engine.
PRIORS = {
    "annealing": 2.0,
    "reheating": 1.0,
    "weighting": 0.6,
    "tabu search": 4.0,  # Where it applies, nothing else comes close.
    "relaxation": 4.0,  # It is solved once, and three other arms wait for it.
    "core": 1.5,
    "dive": 0.3,
    "neighbourhoods": 1.5,  # Between all their kinds.
    "disputed": 0.5,
    "rows": 0.9,  # CP-SAT on the whole problem, with its full relaxation.
    "cores": 0.15,  # CP-SAT working up from the bound by conflicts, as MaxSAT solvers do.
    "schedule": 1.0,  # CP-SAT with no relaxation, on a schedule.
    "deciding": 1.8,  # The same with nothing to optimise. It alone can then show that no state is valid.
    "HiGHS": 0.6,
}
UNLIKELY = 0.1  # Of the prior, for a problem that does not suit the engine.
PAIRS_PER_DECISION = 1  # With so many weights, each of which is a variable to a solver, the solvers' priors halve.
HEAD_START = 10  # Times the solvers' loading, for which the annealer has such a problem to itself.
PATIENCE = 0.07  # Of the time so far, times its prior. An arm that is dry for so long is down to a quarter.
SUCCESS_MEMORY, SUCCESS_BONUS = 0.75, 4  # A neighbourhood that pays every time has five times its weight.
GAP_DOUBT = 2  # A gap of a half halves the weights of the arms that rest on bounds.
CLOSING = 0.9  # A task has paid, too, if the gap is down to this share of what it was.
WIDEST_CLOSED = 0.2  # But not if the gap is still wider than this, since a proof is then far off.
LOOK_BACK = 4  # Annealing's gain is over its runs of up to a quarter of the length. Less would be lost in the noise.
MEMORY = 0.1  # Of its whole gain, which counts too, since near the best it gains in rare single steps.
LEAST_ANNEALING = 0.05  # Of its prior, since a much longer run sometimes surprises.

# The lengths of tasks.
MOMENT = 0.1  # About the least that a person notices. Short waits are counted in these.
SHORTEST_RUN, SHORTEST_PART, SHORTEST_WHOLE = 0.005, 0.08, 0.3  # Any less, and most of the task would be setting up.
SLICE = 0.015  # Of the time so far, for a neighbourhood. They grow, since the small ones get used up.
RUN_GROWTH = 1.0  # A run is this many times as long as all its arm's earlier ones, so most time goes to the longest.
REHEAT_GROWTH, REHEATS = 0.25, (0.25, 0.7)  # Any earlier in the schedule is a fresh start, and any later is frozen.
TABU_GROWTH = 0.4  # Tabu search gains more from fresh starts than from length.
WHOLE_GROWTH = 2.0  # What CP-SAT has learned is lost at each start, so it has few.
DECIDING_GROWTH = 4  # With nothing to optimise, a fresh start learns nothing from the other engines.
FULL_PRESOLVE = 5  # Times as long as the lean one that a part gets.
LONGEST_AWAITED = 1.5  # With no time limit, an answer may be kept waiting for a call that could also give one.
LONG_TASK = 1.0  # One that is longer is called off when the first valid state is found.
LAST_TASK = 0.6  # One that would take this share of what is left takes it all, as there is no room for another.
POLISH_SHARE = 0.1  # What a last annealing run leaves, for neighbourhoods to polish its state.
TRIFLE = 0.1  # A part that is solved in this share of its time was far too small.

# The relaxation.
MOST_INTERIOR_ROWS = 5000  # Beyond this, a first-order method is quicker than an interior-point one.
LATER_RELAXING = 12  # Times what the simplex method was given.
ENOUGH_ITERATIONS = 500  # Of the first-order method, for its values to be a guide even if it has not converged.
NEARLY_WHOLE = 0.01  # That method leaves errors of about a tenth of this.
DIVE_SHARE, DIVE_LENGTH = 0.03, 4  # Of the fractions, rounded in a step. A dive then takes about four relaxations.
DIVE_NOISE = 0.3  # Added to each fraction, so that a second dive goes another way.
FIRST_CORE, FIRST_CORE_SHARE = 25, 0.03  # Decisions, or a share of them if that is more. CP-SAT takes no time on these.
CORE_SECONDS, CORE_GROWTH = 0.3, 1.5  # Half as many decisions again take some five times as long.
URGENCY = 3  # Times the weight of the core, diving and weighting, while no state is valid.
MANY_FRACTIONS = 500  # With so many, even the smallest core is hard.

# Neighbourhoods.
FIRST_PART, FIRST_SHARES = 300, (0.02, 0.3)  # Decisions, kept within these shares.
RESIZING = 0.7, 0.1  # By how much a share changes at first, and in the end.
NEAR_ENOUGH = 0.7  # Members of one set will do if the share is this much of what they make.
DRAG = 30  # Following equations, a neighbourhood takes in a whole flow or group before it crosses an inequality.
