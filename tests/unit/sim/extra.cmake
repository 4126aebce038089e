add_dependencies(sim_test stand_ins)
