from kotsim.native.records import Int64, Record


class Mind(Record):
    serial: Int64
