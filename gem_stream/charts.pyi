from gem_stream.reducers.charts import *  # noqa: F403
