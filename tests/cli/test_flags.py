import dataclasses

import pytest

from genewake.cli.app import app
from genewake.cli.flags import spelling_for, with_flags, with_flags_in_notes
from genewake.core.record import Note, Record


@pytest.mark.parametrize(
    ("command", "message", "said"),
    [
        (
            "rank",
            'Lower `min_weight`, or give `direction="up"`.',
            "Lower --min-weight, or give --direction up.",
        ),
        (
            "rank",
            "Try `read_network(header=False)` (or `rng`)",
            "Try --no-network-header (or --seed)",
        ),
        ("infer", 'Give `layer="LFQ intensity"`.', 'Give --layer "LFQ intensity".'),
        (
            "infer",
            "It fails. Rename them, or give `source_column` and `target_column`.",
            "It fails. Rename them.",
        ),
        ("infer", "Dropped 3 rows (`taxon` picks another)", "Dropped 3 rows"),
        ("infer", "Kept 0.5 of them; `interactions` drops them", "Kept 0.5 of them"),
        ("infer", "It fails. Lower `min_weight`. Or give `sheet`.", "It fails. Or give --sheet."),
        ("infer", "`min_weight` must be a number.", "`min_weight` must be a number."),
        ("rank", "No column '`fdr`' or 'a `top` b' in my`fdr`.tsv; `odd` is.", None),
    ],
)
def test_a_command_advises_only_its_own_flags(command, message, said):
    with spelling_for(app, command):
        assert with_flags(message) == (said or message)


def test_the_names_in_a_note_stay_as_they_are():
    result = dataclasses.make_dataclass("Toy", ["record"])
    given = result(Record({}, 0, (Note("Left out; `fdr` keeps them", ("`fdr`",)),)))
    with spelling_for(app, "rank"):
        [note] = with_flags_in_notes(given).record.notes
    assert str(note) == "Left out; --fdr keeps them: `fdr`."
