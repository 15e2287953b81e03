"""Read a calendar event and print its main properties."""

import sys
from pathlib import Path

from icalendar import Event

event = Event.from_ical(Path(sys.argv[1]).read_text(encoding="utf-8"))
print(event["DTSTART"].dt.isoformat(), event["SUMMARY"], event.get("LOCATION"), sep="\n")
if "CATEGORIES" in event:
    print([str(category) for category in event["CATEGORIES"].cats])
