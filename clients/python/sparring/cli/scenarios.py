"""`sparring scenarios`."""

from sparring.cli.output import AsJson, Local, print_json, print_table
from sparring.client import connect
from sparring.contract.to_json import to_dict
from sparring.v1.practice_service_pb2 import ListScenariosResponse

_COLUMNS = ("id", "title", "channel", "difficulty")


def scenarios(as_json: AsJson = False, local: Local = False) -> None:
    """List the practice scenarios."""
    with connect(local=local) as client:
        presets = client.scenarios()
    if as_json:
        print_json(ListScenariosResponse(scenarios=presets))
    else:
        rows = ([preset.get(column, "") for column in _COLUMNS] for preset in map(to_dict, presets))
        print_table([column.title() for column in _COLUMNS], rows)
