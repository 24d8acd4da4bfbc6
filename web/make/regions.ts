import { REGIONS } from '../../src/model/bucket/locations.js';

const DEFAULT_REGION = 'us-central1';

const PLACES: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'United States': {
    'us-central1': 'Iowa',
    'us-east1': 'South Carolina',
    'us-east4': 'Northern Virginia',
    'us-east5': 'Columbus, Ohio',
    'us-south1': 'Dallas',
    'us-west1': 'Oregon',
    'us-west2': 'Los Angeles',
    'us-west3': 'Salt Lake City',
    'us-west4': 'Las Vegas',
  },
  'Rest of the Americas': {
    'northamerica-northeast1': 'Montréal',
    'northamerica-northeast2': 'Toronto',
    'northamerica-south1': 'Mexico',
    'southamerica-east1': 'São Paulo',
    'southamerica-west1': 'Santiago',
  },
  Europe: {
    'europe-central2': 'Warsaw',
    'europe-north1': 'Finland',
    'europe-north2': 'Stockholm',
    'europe-southwest1': 'Madrid',
    'europe-west1': 'Belgium',
    'europe-west2': 'London',
    'europe-west3': 'Frankfurt',
    'europe-west4': 'Netherlands',
    'europe-west6': 'Zürich',
    'europe-west8': 'Milan',
    'europe-west9': 'Paris',
    'europe-west10': 'Berlin',
    'europe-west12': 'Turin',
  },
  'Asia and Australia': {
    'asia-east1': 'Taiwan',
    'asia-east2': 'Hong Kong',
    'asia-northeast1': 'Tokyo',
    'asia-northeast2': 'Osaka',
    'asia-northeast3': 'Seoul',
    'asia-south1': 'Mumbai',
    'asia-south2': 'Delhi',
    'asia-southeast1': 'Singapore',
    'asia-southeast2': 'Jakarta',
    'asia-southeast3': 'Bangkok',
    'australia-southeast1': 'Sydney',
    'australia-southeast2': 'Melbourne',
  },
  'Middle East and Africa': {
    'me-central1': 'Doha',
    'me-central2': 'Dammam',
    'me-west1': 'Tel Aviv',
    'africa-south1': 'Johannesburg',
  },
};

/** Returns every region that the model knows, grouped by continent and named by place. */
export function regionOptions(): HTMLOptGroupElement[] {
  const group = (label: string, options: HTMLOptionElement[]): HTMLOptGroupElement => {
    const created = Object.assign(document.createElement('optgroup'), { label });
    created.append(...options);
    return created;
  };
  const others = REGIONS.filter((id) => !Object.values(PLACES).some((places) => id in places));
  return [
    ...Object.entries(PLACES).map(([continent, places]) =>
      group(
        continent,
        Object.entries(places).map(
          ([id, place]) =>
            new Option(`${place} (${id})`, id, id === DEFAULT_REGION, id === DEFAULT_REGION),
        ),
      ),
    ),
    group(
      'Only if Google gave you a TPU there',
      others.map((id) => new Option(id, id)),
    ),
  ];
}
