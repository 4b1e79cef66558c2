-- These tables follow from the verdicts, and can be made again from them.
CREATE TABLE tallies (
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    type TEXT NOT NULL,
    kind TEXT NOT NULL,
    cube_error TEXT NOT NULL,   -- empty for all other decisions
    decisions INTEGER NOT NULL,
    loss REAL NOT NULL,
    squared_loss REAL NOT NULL,
    pr_decisions INTEGER NOT NULL,
    counted_decisions INTEGER NOT NULL,
    best_found INTEGER NOT NULL,
    luck REAL NOT NULL,
    rolls INTEGER NOT NULL,
    PRIMARY KEY (match, seat, type, kind, cube_error)
) WITHOUT ROWID;

-- The decisions that any of the marks would count as mistakes.
CREATE TABLE mistakes (
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    seat INTEGER NOT NULL,
    step INTEGER NOT NULL,      -- its place among the match's verdicts
    game INTEGER NOT NULL,
    move INTEGER NOT NULL,
    type TEXT NOT NULL,
    kind TEXT NOT NULL,
    cube_error TEXT NOT NULL,
    dice TEXT NOT NULL,
    played TEXT NOT NULL,
    best TEXT NOT NULL,
    loss REAL NOT NULL,
    xgid TEXT NOT NULL,
    PRIMARY KEY (match, seat, step)
) WITHOUT ROWID;
