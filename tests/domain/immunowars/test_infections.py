import pytest

from domain.immunowars import facts
from tests.domain.immunowars.lab import Lab, of_type


def test_an_attack_pays_the_chosen_abilitys_price_and_places_its_timers():
    game = Lab("sars-cov-2", "", atp=4)
    assert game.refused(0, "infect", "sars-cov-2", target=1) == "not_enough_atp"
    assert game.refused(0, "infect", "sars-cov-2", target=1, ability=2) == "no_such_ability"
    assert game.refused(0, "infect", "sars-cov-2", target=0, ability=1) == "wrong_target"
    assert game.refused(0, "infect", "sars-cov-2", target=2, ability=1) == "no_such_seat"
    assert game.refused(0, "infect", "plague", target=1) == "card_not_held"
    assert game.refused(0, "equip", "sars-cov-2") == "wrong_card_type"
    game.move(0, "infect", "sars-cov-2", target=1, ability=1)
    assert (game.seat(0).atp, game.timers(1), game.hp()) == (2, [("sars-cov-2", 2)], [10, 10])


def test_each_countdown_takes_a_timer_and_the_last_discards_the_card():
    game = Lab("sars-cov-2", "")
    game.move(0, "infect", "sars-cov-2", target=1)
    course = []
    for _ in range(4):
        game.end_turns(2)
        course.append((game.hp()[1], game.timers(1)))
    assert course == [(8, [("sars-cov-2", 2)]), (6, [("sars-cov-2", 1)]), (4, []), (4, [])]
    assert game.table.discard_pile == ["sars-cov-2"]


def test_once_effects_land_at_the_first_countdown_only():
    game = Lab("h1n1-swine-flu", "")
    game.move(0, "infect", "h1n1-swine-flu", target=1)
    assert [fact.amount for fact in of_type(game.end_turns(6), facts.Damaged)] == [2 + 1, 1]


def test_a_chronic_infection_lasts_until_it_is_cured():
    game = Lab("syphilis", "penicillin")
    game.move(0, "infect", "syphilis", target=1)
    game.end_turns(11)
    assert (game.hp()[1], game.timers(1)) == (5, [("syphilis", None)])
    game.move(1, "play", "penicillin")
    game.end_turns()
    assert (game.hp()[1], game.timers(1)) == (5, [])


@pytest.mark.parametrize(("roll", "damage"), [(1, 2), (2, 2), (3, 1), (6, 1)])
def test_one_symptom_roll_counts_for_the_whole_duration(roll, damage):
    game = Lab("influenza", "")
    game.move(0, "infect", "influenza", target=1)
    assert (game.view().chance.seat, game.view().chance.why) == (1, "symptoms")
    game.roll(roll)
    assert [fact.amount for fact in of_type(game.end_turns(4), facts.Damaged)] == [damage, damage]


def test_the_rulebooks_co_infection_of_green_by_blue():
    green, blue = 0, 1
    game = Lab("sars-cov-2 syphilis", "")
    game.move(green, "infect", "sars-cov-2", target=blue)
    assert "Honeycomb Lungs" in game.sentence()
    game.end_turns(4)  # Blue suffers it for two turns
    game.move(green, "infect", "syphilis", target=blue)
    caused = game.roll(2)
    assert facts.CoInfectionRolled(green, "sars-cov-2", 1, biohazard=3, roll=2, modifier=0, caught=True) in caused
    assert game.timers(green) == [("sars-cov-2", 3)]
    assert game.timers(blue) == [("sars-cov-2", 1), ("syphilis", None)]
    assert game.sentence() == (
        "Ana rolled 2 against SARS CoV-2 (biohazard 3): too low. Ana is co-infected with SARS CoV-2: 3 timers."
    )
    game.end_turns(2)  # Blue's last timer goes, but Green's keep the card in play
    assert (game.timers(green), game.table.discard_pile, game.hp()[green]) == ([("sars-cov-2", 2)], [], 8)


@pytest.mark.parametrize(("infection", "bad_rolls"), [("syphilis", 1), ("parainfluenza", 2), ("norovirus", 3)])
def test_co_infection_needs_a_roll_no_higher_than_the_biohazard(infection, bad_rolls):
    caught = []
    for roll in range(1, 7):
        game = Lab(f"{infection} rabies", "")
        game.move(0, "infect", infection, target=1)
        game.move(0, "infect", "rabies", target=1)
        game.roll(roll)
        caught.append(bool(game.timers(0)))
    assert caught == [True] * bad_rolls + [False] * (6 - bad_rolls)


def test_the_attacker_rolls_once_for_each_contagious_infection_already_there():
    game = Lab("lyme-disease syphilis parainfluenza norovirus", "")
    game.move(0, "infect", "lyme-disease", target=1)  # biohazard 0
    game.move(0, "infect", "syphilis", target=1)
    assert game.view().chance is None
    game.move(0, "infect", "parainfluenza", target=1)
    game.roll(6)
    game.end_turns(2)
    game.move(0, "infect", "norovirus", target=1)
    rolled = of_type(game.roll(6) + game.roll(6), facts.CoInfectionRolled)
    assert ([fact.card for fact in rolled], game.view().chance) == (["syphilis", "parainfluenza"], None)


def test_a_co_infected_seat_rolls_its_own_symptoms():
    game = Lab("influenza rabies", "")
    game.move(0, "infect", "influenza", target=1)
    game.roll(6)
    game.move(0, "infect", "rabies", target=1)
    game.roll(1)
    game.roll(1)
    assert [game.seat(seat).infections[0].heavy for seat in (0, 1)] == [True, False]


def test_catching_a_shared_card_again_restarts_the_countdown():
    game = Lab("hepatitis-b lyme-disease lyme-disease", "")
    game.move(0, "infect", "hepatitis-b", target=1)
    game.move(0, "infect", "lyme-disease", target=1)
    game.roll(1)
    game.end_turns(2)
    assert game.timers(0) == [("hepatitis-b", 2)]
    game.move(0, "infect", "lyme-disease", target=1)
    game.roll(1)
    assert game.timers(0) == [("hepatitis-b", 3)]


def test_a_cure_clears_only_the_cured_seats_timers():
    game = Lab("syphilis rabies penicillin", "penicillin")
    game.move(0, "infect", "syphilis", target=1)
    game.move(0, "infect", "rabies", target=1)
    game.roll(1)
    assert facts.Cured(0, "syphilis", 1, "penicillin", 0) in game.move(0, "play", "penicillin")
    assert ("syphilis", None) in game.timers(1)
    assert "syphilis" not in game.table.discard_pile
    game.end_turns()
    game.move(1, "play", "penicillin")
    assert "syphilis" in game.table.discard_pile


@pytest.mark.parametrize(
    ("infection", "refusal"),
    [("syphilis", None), ("lyme-disease", None), ("tuberculosis", "nothing_to_cure"), ("measles", "nothing_to_cure")],
)
def test_a_two_star_cure_treats_one_and_two_stars_of_its_kind(infection, refusal):
    game = Lab(infection, "penicillin")
    game.move(0, "infect", infection, target=1)
    game.end_turns()
    assert game.refused(1, "play", "penicillin") == refusal


def test_the_player_of_a_cure_chooses_between_infections():
    game = Lab("lyme-disease lyme-disease rabies", "penicillin")
    game.move(0, "infect", "lyme-disease", target=1)
    game.end_turns(2)
    game.move(0, "infect", "rabies", target=1)
    game.move(0, "infect", "lyme-disease", target=1)
    game.end_turns()
    game.move(1, "play", "penicillin")
    assert game.refused(1, "choose", "rabies") == "invalid_choice"
    game.move(1, "choose", "lyme-disease", copy=2)
    assert game.timers(1) == [("lyme-disease", 2), ("rabies", None)]


def test_a_cure_for_two_needs_no_choice_between_two():
    game = Lab("lyme-disease tuberculosis", "broad-spectrum")
    game.move(0, "infect", "lyme-disease", target=1)
    game.move(0, "infect", "tuberculosis", target=1)
    game.end_turns()
    assert len(of_type(game.move(1, "play", "broad-spectrum"), facts.Cured)) == 2


def test_timers_can_be_added_and_taken_but_not_on_a_chronic_infection():
    game = Lab("rabies lyme-disease incubator", "house-call house-call chicken-soup")
    game.move(0, "infect", "rabies", target=1)
    game.move(0, "infect", "lyme-disease", target=1)
    game.move(0, "play", "incubator", target=1)
    assert game.timers(1) == [("rabies", None), ("lyme-disease", 5)]
    game.move(1, "play", "house-call", target=1)
    game.move(1, "play", "house-call", target=1)
    game.end_turns()
    game.move(1, "play", "chicken-soup", ability=1)
    assert (game.timers(1), game.hp()[1]) == ([("rabies", None)], 10)


def test_food_poisoning_blocks_consumables_but_not_usables():
    game = Lab("salmonella", "coffee syringe")
    game.move(0, "infect", "salmonella", target=1)
    game.end_turns()
    assert game.refused(1, "play", "coffee") == "consumables_blocked"
    assert game.refused(1, "play", "syringe", target=1) is None
    game.end_turns(4)
    assert game.refused(1, "play", "coffee") is None


def test_infections_can_take_actions_but_leave_one():
    game = Lab("lyme-disease lyme-disease sars-cov-2", "")
    game.move(0, "infect", "lyme-disease", target=1)
    game.end_turns()
    assert game.table.actions_left == 2
    game.end_turns()
    game.move(0, "infect", "lyme-disease", target=1)
    game.move(0, "infect", "sars-cov-2", target=1, ability=1)
    game.end_turns()
    assert game.table.actions_left == 1


def vaccinated(attackers_hand):
    game = Lab("flu-vaccine rabies", attackers_hand)
    game.move(0, "equip", "flu-vaccine")
    game.end_turns()
    return game


@pytest.mark.parametrize(("virus", "price"), [("influenza", 2), ("parainfluenza", 1), ("h1n1-swine-flu", 3)])
def test_the_rulebooks_vaccine_stops_its_three_viruses_and_is_kept(virus, price):
    game = vaccinated(f"{virus} {virus}")
    assert facts.VaccineBlocked(0, virus, "flu-vaccine", "attack", 1) in game.move(1, "infect", virus, target=0)
    assert (game.timers(0), game.table.discard_pile) == ([], [virus])
    assert [(each.card, each.face_up) for each in game.table.seats[0].vaccines] == [("flu-vaccine", True)]
    assert (game.seat(1).atp, game.table.actions_left) == (22 - price, 2)
    assert of_type(game.move(1, "infect", virus, target=0), facts.VaccineBlocked)


def test_a_vaccine_that_does_not_match_stays_face_down():
    game = vaccinated("measles")
    game.move(1, "infect", "measles", target=0)
    assert game.timers(0) == [("measles", 3)]
    assert [(each.card, each.face_up) for each in game.table.seats[0].vaccines] == [("?", False)]


def test_a_vaccine_protects_from_co_infection():
    game = Lab("flu-vaccine parainfluenza rabies", "")
    game.move(0, "equip", "flu-vaccine")
    game.move(0, "infect", "parainfluenza", target=1)
    game.move(0, "infect", "rabies", target=1)
    assert facts.VaccineBlocked(0, "parainfluenza", "flu-vaccine", "co_infection", 1) in game.roll(1)
    assert (game.timers(0), game.timers(1)[0]) == ([], ("parainfluenza", 2))


def test_a_blocked_attack_still_risks_co_infection():
    game = vaccinated("syphilis parainfluenza")
    game.move(1, "infect", "syphilis", target=0)
    game.move(1, "infect", "parainfluenza", target=0)
    game.roll(1)
    assert game.timers(1) == [("syphilis", None)]
