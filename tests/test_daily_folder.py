from ai_memory_cli.core.editors.settings import EditorSettings
from ai_memory_cli.core.values.settings import DailySettings


def test_a_daily_folder_with_a_capital_is_not_given_a_twin(tmp_path):
    def folder():
        return EditorSettings(str(tmp_path)).journal(DailySettings()).folder

    assert folder() == "daily"
    (tmp_path / "Daily").mkdir()
    assert folder() == "Daily"
