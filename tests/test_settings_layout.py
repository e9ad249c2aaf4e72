"""Where `mem config` puts a key in the file."""

import pytest


@pytest.mark.parametrize(("key", "value"), [("sweep.report", "Fading.md"), ("decay.half_life_days", 90)])
def test_a_new_key_stays_with_its_table_when_the_example_rule_is_switched_on(notes, key, value):
    file = notes.root / ".mem/config.toml"
    file.unlink(missing_ok=True)
    notes.vault.init()
    notes.vault.config(key, value)
    text = file.read_text("utf-8")
    for start in ("[[rules]]", "match =", "tier ="):
        text = text.replace(f"# {start}", start)
    file.write_text(text, "utf-8")
    assert notes.vault.config(key) == {key: value}
    assert notes.vault.config("rules") == {"rules": [{"match": "daily/", "tier": "episodic"}]}
