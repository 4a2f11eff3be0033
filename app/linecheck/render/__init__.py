"""Reports and plots → text, HTML, SVG and Vega-Lite."""
