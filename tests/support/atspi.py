"""A program with one window, on an accessibility bus of its own."""

import subprocess
import threading
from contextlib import contextmanager, suppress

from jeepney import HeaderFields, MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

NAME = "org.a11y.atspi.Registry"
ROOT = "/org/a11y/atspi/accessible/root"
SHOWING = 1 << 25


def serve(connection, children):
    with suppress(OSError):
        while True:
            call = connection.receive()
            if call.header.message_type != MessageType.method_call:
                continue
            path = call.header.fields[HeaderFields.path]
            signature, value = {
                "GetRoleName": ("s", "frame"),
                "GetState": ("au", [SHOWING, 0]),
                "Get": ("v", ("s", path[1:])),
                "GetChildren": ("a(so)", [(NAME, child) for child in children.get(path, [])]),
            }[call.header.fields[HeaderFields.member]]
            connection.send(new_method_return(call, signature, (value,)))


@contextmanager
def desktop(children):
    """Gives the bus's address. `children` maps paths, from "/window" on, to lists of paths."""
    argv = ["dbus-daemon", "--session", "--print-address"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as bus:
        try:
            address = bus.stdout.readline().strip()
            connection = open_dbus_connection(address)
            connection.send_and_get_reply(message_bus.RequestName(NAME))
            tree = {ROOT: ["/program"], "/program": ["/window"]} | children
            threading.Thread(target=serve, args=(connection, tree), daemon=True).start()
            yield address
        finally:
            bus.terminate()
