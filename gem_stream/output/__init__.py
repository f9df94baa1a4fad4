"""Any tables and views as text, files and a report. It knows no reducer."""
