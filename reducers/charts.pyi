from .draft.charts import draft as draft
from .kills.charts import death_map as death_map
from .lanes.charts import dwell_map as dwell_map
from .laning.charts import gold_by_source as gold_by_source
from .laning.charts import lane_gaps as lane_gaps
from .laning.charts import lane_sides as lane_sides
from .laning.charts import lane_timeline as lane_timeline
from .ledger.charts import lead as lead
