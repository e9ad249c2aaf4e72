"""LoCoMo (Maharana et al. 2024, snap-research/LoCoMo, CC BY-NC 4.0) as pages and questions.

It is ten long conversations, with questions and the turns that its authors labelled as evidence.
Each chat becomes a page whose date is in its front matter alone.
"""

import re
from datetime import UTC, datetime, timedelta


def conversation(sample, folder):
    """Its pages, its questions of categories 1 to 4 with their evidence, and the day after its last chat."""
    pages, paths, times = {}, {}, []
    for key, turns in sample["conversation"].items():
        if chat := re.fullmatch(r"session_(\d+)", key):
            written = sample["conversation"][f"{key}_date_time"]
            times.append(at := datetime.strptime(written, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC))
            lines = [
                f"{turn['speaker']}: {turn['text']}"
                + (f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else "")
                for turn in turns
            ]
            header = f"---\ntier: episodic\ncreated_at: {at}\nupdated_at: {at}\n---\n"
            paths[int(chat[1])] = path = f"{folder}/chat-{chat[1]}.md"
            pages[path] = header + "\n\n".join(lines) + "\n"
    return pages, list(_questions(sample, paths)), max(times) + timedelta(days=1)


def _questions(sample, paths):
    for item in sample["qa"]:
        chats = {int(number) for turn in item["evidence"] for number in re.findall(r"D:?(\d+):", turn)}
        if item["category"] <= 4 and (evidence := {paths[chat] for chat in chats if chat in paths}):
            yield item["question"], evidence
