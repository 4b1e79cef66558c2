CREATE TABLE matches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name0 TEXT NOT NULL,
    name1 TEXT NOT NULL,
    score0 INTEGER NOT NULL,
    score1 INTEGER NOT NULL,
    length INTEGER NOT NULL,
    games INTEGER NOT NULL,
    date TEXT NOT NULL,     -- when it was played, or else added
    event TEXT,
    source TEXT NOT NULL,   -- the name of the file that it came from
    first_move TEXT NOT NULL,
    games_judged INTEGER NOT NULL DEFAULT 0,
    weights TEXT,
    effort TEXT,
    condition TEXT NOT NULL DEFAULT 'whole',
    damage TEXT,            -- a line for each fault
    variation TEXT NOT NULL DEFAULT 'backgammon'
);
CREATE INDEX matches_by_first_move ON matches (first_move);

-- The bulk of a match, kept apart so that queries need not read past it.
CREATE TABLE records (
    match INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    signature BLOB NOT NULL,
    moves BLOB NOT NULL,
    verdicts BLOB
);

-- Runs of actions near the start of each game, by which a copy finds its match.
CREATE TABLE openings (
    key INTEGER NOT NULL,
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    PRIMARY KEY (key, match)
) WITHOUT ROWID;
CREATE INDEX openings_by_match ON openings (match);

CREATE TABLE aliases (name TEXT PRIMARY KEY, player TEXT NOT NULL) WITHOUT ROWID;

-- By position, so that a drill's history outlives a new analysis.
CREATE TABLE cards (xgid TEXT PRIMARY KEY, due REAL NOT NULL, card TEXT NOT NULL) WITHOUT ROWID;

CREATE VIEW named_matches AS
SELECT *,
    coalesce((SELECT player FROM aliases WHERE name = name0), name0) AS player0,
    coalesce((SELECT player FROM aliases WHERE name = name1), name1) AS player1
FROM matches;

CREATE VIEW sides AS
SELECT id AS match, 0 AS seat, player0 AS player, player1 AS opponent, date, length FROM named_matches
UNION ALL
SELECT id, 1, player1, player0, date, length FROM named_matches;
