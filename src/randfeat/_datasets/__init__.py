"""The paper's seven data sets: fetch, parse, generate."""
