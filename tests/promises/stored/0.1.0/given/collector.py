import gauger


class Tank(gauger.Collector):
    columns = (gauger.Column("level", "m"), gauger.Column("reads", unit="calls", kind="counter"))

    def __init__(self, level):
        assert self.pid > 0 and self.interval > 0
        self.level, self.reads = float(level), 0

    def read(self):
        self.reads += 1
        return {"level": self.level, "reads": self.reads}
