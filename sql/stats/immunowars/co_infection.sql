-- A seat is caught if its d6 and its modifier come to no more than the card's biohazard.
SELECT game, seat, card, (data -> 'biohazard')::INTEGER AS biohazard, (data -> 'modifier')::INTEGER AS modifier,
       1 AS rolls, (data -> 'caught')::BOOLEAN::INTEGER AS caught,
       least(greatest(biohazard - modifier, 0), 6) / 6 AS expected
FROM facts WHERE type = 'co_infection_rolled'
