-- What was read, and what the user wrote or chose.

CREATE TABLE copies (
    digest TEXT NOT NULL UNIQUE,
    source TEXT NOT NULL,       -- the name of the file that it came from
    added TEXT NOT NULL,
    chosen_at REAL NOT NULL,    -- when the user put it in use, or 0
    label TEXT,                 -- copies with one label are one match, and those with different ones are not
    labelled_at REAL NOT NULL,
    match INTEGER REFERENCES matches ON DELETE CASCADE,
    signature BLOB NOT NULL,
    moves BLOB NOT NULL,
    id INTEGER PRIMARY KEY
);
CREATE INDEX copies_by_match ON copies (match);

CREATE TABLE notes (
    copy TEXT NOT NULL REFERENCES copies (digest) ON DELETE CASCADE ON UPDATE CASCADE,
    game INTEGER NOT NULL,
    move INTEGER NOT NULL,
    act TEXT NOT NULL,
    written REAL NOT NULL,
    text TEXT NOT NULL,
    removed TEXT NOT NULL,      -- digests of the lines that were taken out, which no older note or comment brings back
    PRIMARY KEY (copy, game, move, act, written)
) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS aliases (name TEXT PRIMARY KEY, player TEXT NOT NULL) WITHOUT ROWID;

-- By position, so that a drill's history outlives a new analysis.
CREATE TABLE IF NOT EXISTS cards (xgid TEXT PRIMARY KEY, due REAL NOT NULL, card TEXT NOT NULL) WITHOUT ROWID;

-- Reference positions. The columns after `key` follow from the record and the answer.
CREATE TABLE positions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,   -- the XGID of its plain form
    xgid TEXT NOT NULL,
    type TEXT NOT NULL,         -- empty if there are no dice and the cube cannot be turned
    kind TEXT NOT NULL,
    has_choice INTEGER NOT NULL DEFAULT 1,
    source TEXT NOT NULL,
    added TEXT NOT NULL,
    tags TEXT NOT NULL,         -- a line for each
    note TEXT NOT NULL,
    weights TEXT,
    effort TEXT,
    best TEXT,
    equity REAL,
    trials INTEGER,             -- of a rollout
    standard_error REAL,
    record BLOB NOT NULL,
    answer BLOB
);
CREATE INDEX positions_by_xgid ON positions (xgid);

CREATE TABLE rollouts (
    position TEXT NOT NULL,     -- the XGID of its rollout form
    method TEXT NOT NULL,       -- the weights, and how the trials are played
    written REAL NOT NULL,
    work REAL NOT NULL,         -- that the result took
    result BLOB,                -- null until there are enough trials
    trials BLOB,                -- as a saved rollout
    PRIMARY KEY (position, method)
);

-- What follows from the copies, but for the numbers of matches.

-- Runs of actions, by which a copy finds those that are like it.
CREATE TABLE runs (
    key INTEGER NOT NULL,
    copy INTEGER NOT NULL REFERENCES copies ON DELETE CASCADE,
    PRIMARY KEY (key, copy)
) WITHOUT ROWID;
CREATE INDEX runs_by_copy ON runs (copy);

CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    in_use TEXT,                -- the copy's digest
    copies INTEGER NOT NULL DEFAULT 1,
    notes INTEGER NOT NULL DEFAULT 0,
    name0 TEXT,
    name1 TEXT,
    score0 INTEGER,
    score1 INTEGER,
    length INTEGER,
    games INTEGER,
    date TEXT,                  -- when it began, or else was added
    first_day TEXT,             -- of its games
    last_day TEXT,
    event TEXT,
    source TEXT,
    games_judged INTEGER NOT NULL DEFAULT 0,
    weights TEXT,
    effort TEXT,
    condition TEXT NOT NULL DEFAULT 'whole',
    damage TEXT,                -- a line for each fault
    variation TEXT NOT NULL DEFAULT 'backgammon'
);
CREATE INDEX damaged_matches ON matches (damage) WHERE damage IS NOT NULL;

CREATE VIEW named_matches AS
SELECT *,
    coalesce((SELECT player FROM aliases WHERE name = name0), name0) AS player0,
    coalesce((SELECT player FROM aliases WHERE name = name1), name1) AS player1
FROM matches;

CREATE VIEW sides AS
SELECT id AS match, 0 AS seat, player0 AS player, player1 AS opponent, date AS begun, first_day, last_day, length
FROM named_matches
UNION ALL
SELECT id, 1, player1, player0, date, first_day, last_day, length FROM named_matches;

-- An analysis as it was searched, and what follows from it and from the rollouts.

CREATE TABLE analyses (
    match INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    verdicts BLOB NOT NULL,     -- of the games that are judged
    spare BLOB                  -- any others, which a change of copy may need
);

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
    day TEXT NOT NULL,          -- empty for the match's date
    PRIMARY KEY (match, seat, type, kind, cube_error, day)
) WITHOUT ROWID;

-- The decisions that any of the marks would count as mistakes, with or without their rollouts.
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
    day TEXT NOT NULL,
    searched_loss REAL NOT NULL,
    trials INTEGER,             -- of a rollout
    standard_error REAL,
    PRIMARY KEY (match, seat, step)
) WITHOUT ROWID;
