ALTER TABLE matches ADD COLUMN variation TEXT NOT NULL DEFAULT 'backgammon';
