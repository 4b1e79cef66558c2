DROP TABLE tallies;
DROP TABLE mistakes;
