"""Reading a user's data file into a float32 matrix that a model can be trained on.

The work has four steps. First, `read` detects the file's format and returns its cells as a
`table.Table`. Second, `kinds` and `target` decide which columns hold numbers, dates or categories,
and parse them; `labelled` runs these two steps. Third, `holdout` chooses the rows to test on.
Fourth, `encoder` imputes, scales and one-hot encodes the columns; `split` runs the last two steps.

`schema` and `matching` read a later file, for testing or prediction, consistently with the training
file. `remarks` writes the notes and warnings about a file's values.
"""
