"""Animates a JuPedSim simulation of a bottleneck while it runs, and saves it as bottleneck.html.

It needs `pip install jupedsim`.
"""

import jupedsim as jps
import shapely

import throng

PEOPLE = 60
# JuPedSim's own steps take 0.01 s, so this many make a frame at 25 frames a second.
ITERATIONS = 4

room, door, hall = shapely.box(0, 0, 8, 7), shapely.box(8, 3, 9, 4), shapely.box(9, 1, 14, 6)
area = shapely.union_all([room, door, hall])
simulation = jps.Simulation(model=jps.CollisionFreeSpeedModel(), geometry=area)
way_out = simulation.add_exit_stage(shapely.box(13.5, 1, 14, 6))
journey = simulation.add_journey(jps.JourneyDescription([way_out]))
starts = jps.distribute_by_number(
    polygon=shapely.box(0, 0, 6, 7), number_of_agents=PEOPLE, distance_to_agents=0.55, distance_to_polygon=0.3, seed=1
)
for start in starts:
    simulation.add_agent(
        jps.CollisionFreeSpeedModelAgentParameters(position=start, journey_id=journey, stage_id=way_out)
    )

walkers = throng.Walkers(capacity=PEOPLE, walls=area, record=True)
head = walkers.bones.index("head")
highest = 0.0
while simulation.agent_count() > 0 and simulation.elapsed_time() < 120:
    simulation.iterate(ITERATIONS)
    agents = list(simulation.agents())
    ids, positions = [agent.id for agent in agents], [agent.position for agent in agents]
    joints = walkers.step(ITERATIONS * simulation.delta_time(), ids, positions)
    highest = joints[:, head, 1].max(initial=highest)

walkers.save("bottleneck.html")
print(f"The room was empty after {walkers.time:.1f} s. The highest head was at {highest:.2f} m. See bottleneck.html.")
