"""The toolchains' modules, with the imports that they put off until they are needed."""

from graphlib import TopologicalSorter

import grimp


def test_no_toolchains_import_each_other_in_a_circle():
    graph = grimp.build_graph("bendbook", cache_dir=None)
    modules = graph.find_descendants("bendbook.toolchains")
    TopologicalSorter({name: graph.find_modules_directly_imported_by(name) for name in modules}).prepare()
