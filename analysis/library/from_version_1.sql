ALTER TABLE matches ADD COLUMN condition TEXT NOT NULL DEFAULT 'whole';
ALTER TABLE matches ADD COLUMN damage TEXT;

CREATE TABLE openings (
    key INTEGER NOT NULL,
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    PRIMARY KEY (key, match)
) WITHOUT ROWID;
CREATE INDEX openings_by_match ON openings (match);
