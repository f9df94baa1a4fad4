"""The two servers: a broadcast to rehearse with, and the viewer. They need `server`."""
