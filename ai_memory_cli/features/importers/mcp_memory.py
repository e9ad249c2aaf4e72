"""The knowledge graph of MCP's reference memory server: an entity or a relation on each line, undated."""

from collections.abc import Iterator
from pathlib import Path

from ...core.values.errors import Problem
from ...core.values.page import Keys
from .reading import ForeignRecord, Found, fields_of, file_in, json_values, read_text, text_of


def records(path: Path) -> Iterator[Found]:
    file = file_in(path, "memory.jsonl", "memory.json")
    values, graph = json_values(file, read_text(file), "entities")  # as its `read_graph` tool gives them
    if type(graph.get("relations")) is list:
        values |= {f"{file.name}, relation {n}": value for n, value in enumerate(graph["relations"], 1)}
    entities: dict[str, ForeignRecord] = {}
    facts: dict[str, list[str]] = {}
    relations: dict[str, list[tuple[str, str]]] = {}
    for place, value in values.items():
        try:
            fields = fields_of(value)
            theirs, observations = {"type": fields.get("entityType")}, fields.get("observations") or []
            if "relationType" in fields:
                name = text_of(fields, "from")
                relation = (text_of(fields, "relationType"), text_of(fields, "to"))
                relations.setdefault(name, []).append(relation)
            elif type(observations) is list and all(type(fact) is str for fact in observations):
                name = text_of(fields, "name")
                facts.setdefault(name, []).extend(observations)
            else:
                raise ValueError("its `observations` are not a list of texts")
        except ValueError as error:
            yield Problem(place, None, str(error))
            continue
        # A name may come twice, or only in a relation. Either way it gets one page.
        if name not in entities or not entities[name].theirs.get("type"):
            entities[name] = ForeignRecord(place, name, "", Keys(tier="semantic"), title=name, theirs=theirs)
    # Two graphs often share a name, such as `user`. The first fact tells them apart, and stays as more come.
    ids = {name: "\n".join([name, *facts.get(name, [])[:1]]) for name in entities}
    for name, entity in entities.items():
        text = "\n".join("- " + fact.replace("\n", "\n  ") for fact in dict.fromkeys(facts.get(name, ())))
        own = [(label, ids.get(target, target)) for label, target in relations.get(name, ())]
        yield entity._replace(id=ids[name], text=text, relations=own)
