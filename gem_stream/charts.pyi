from .output.charts.draft import draft as draft
from .output.charts.dwell import dwell_map as dwell_map
from .output.charts.lane_gaps import lane_gaps as lane_gaps
from .output.charts.lane_readings import gold_by_source as gold_by_source
from .output.charts.lane_readings import lane_sides as lane_sides
from .output.charts.lane_timeline import lane_timeline as lane_timeline
from .output.charts.lead import lead as lead
